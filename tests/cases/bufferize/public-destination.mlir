// bufsat opt --print normal
func.func @whole(%x: i32, %out: tensor<4xi32>) {
  %t = tensor.splat %x : tensor<4xi32>
  %placed = bufferization.materialize_in_destination %t in %out : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  return
}

func.func @part(%t: tensor<2xi32>, %out: tensor<4xi32>) {
  %half = tensor.extract_slice %out[2] [2] [1] : tensor<4xi32> to tensor<2xi32>
  %placed = bufferization.materialize_in_destination %t in %half : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
  return
}

func.func private @place(%t: tensor<4xi32>, %out: tensor<4xi32>) {
  %placed = bufferization.materialize_in_destination %t in %out : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  return
}

func.func @through_a_callee(%t: tensor<4xi32>, %out: tensor<4xi32>) {
  func.call @place(%t, %out) : (tensor<4xi32>, tensor<4xi32>) -> ()
  return
}

// The update comes later, and must not reach the caller's buffer.
func.func @updated_afterwards(%t: tensor<4xi32>, %out: tensor<4xi32>, %x: i32, %i: index) -> tensor<4xi32> {
  %placed = bufferization.materialize_in_destination %t in %out : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  %new = tensor.insert %x into %placed[%i] : tensor<4xi32>
  return %new : tensor<4xi32>
}
