// bufsat opt --split-input-file
// No place is known at which to free these buffers.
func.func @gpu() {
  %m = gpu.alloc ()
  return
}
// -----
func.func @tok(%x: f32) -> !async.token {
  %t = tensor.splat %x : tensor<4xf32>
  %c0 = arith.constant 0 : index
  %k = async.execute {
    %v = tensor.extract %t[%c0] : tensor<4xf32>
    vector.print %v : f32
    async.yield
  }
  return %k : !async.token
}
