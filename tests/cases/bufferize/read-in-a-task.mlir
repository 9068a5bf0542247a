// bufsat opt --one-shot-bufferize="bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map"
// A task may run at any time until it is awaited, so the updates go to copies.
func.func private @saw(i32)

func.func @async(%x: i32, %y: i32, %i: index) -> i32 {
  %old = tensor.splat %x : tensor<4xi32>
  %token = async.execute {
    %seen = tensor.extract %old[%i] : tensor<4xi32>
    func.call @saw(%seen) : (i32) -> ()
    async.yield
  }
  %new = tensor.insert %y into %old[%i] : tensor<4xi32>
  %c0 = arith.constant 0 : index
  %first = tensor.extract %new[%c0] : tensor<4xi32>
  async.await %token : !async.token
  return %first : i32
}

func.func private @start(%t: tensor<4xi32>, %i: index) {
  omp.task {
    %seen = tensor.extract %t[%i] : tensor<4xi32>
    func.call @saw(%seen) : (i32) -> ()
    omp.terminator
  }
  return
}

func.func @started_by_a_callee(%x: i32, %y: i32, %i: index) -> i32 {
  %old = tensor.splat %x : tensor<4xi32>
  func.call @start(%old, %i) : (tensor<4xi32>, index) -> ()
  %new = tensor.insert %y into %old[%i] : tensor<4xi32>
  %c0 = arith.constant 0 : index
  %first = tensor.extract %new[%c0] : tensor<4xi32>
  omp.taskwait
  return %first : i32
}
