// bufsat opt --print normal
func.func private @unmarked(tensor<4xi32>)
func.func private @updates(tensor<4xi32> {bufferization.access = "read-write"})
func.func private @reads(tensor<4xi32> {bufferization.access = "read"})
func.func private @fills(tensor<4xi32> {bufferization.access = "write"})

// Only @reads may see the caller's buffer.
func.func @read_only(%t: tensor<4xi32>) {
  func.call @unmarked(%t) : (tensor<4xi32>) -> ()
  func.call @updates(%t) : (tensor<4xi32>) -> ()
  func.call @reads(%t) : (tensor<4xi32>) -> ()
  func.call @fills(%t) : (tensor<4xi32>) -> ()
  return
}

// The last use needs no copy.
func.func @last_use(%x: i32) {
  %t = tensor.splat %x : tensor<4xi32>
  func.call @unmarked(%t) : (tensor<4xi32>) -> ()
  func.call @unmarked(%t) : (tensor<4xi32>) -> ()
  return
}

func.func private @passes_on(%t: tensor<4xi32>) {
  func.call @unmarked(%t) : (tensor<4xi32>) -> ()
  return
}

func.func @constant_through_a_callee() {
  %t = arith.constant dense<[1, 2, 3, 4]> : tensor<4xi32>
  func.call @passes_on(%t) : (tensor<4xi32>) -> ()
  return
}

func.func @function_from_outside(%t: tensor<4xi32>, %f: (tensor<4xi32>) -> ()) {
  func.call_indirect %f(%t) : (tensor<4xi32>) -> ()
  return
}
