// bufsat opt --writable-arguments --modify-public-functions
// The first argument now holds its result. The second says that it may not, which stands.
func.func @set(%a: tensor<64xf32>, %b: tensor<64xf32> {bufferization.writable = false}, %x: f32) -> (tensor<64xf32>, tensor<64xf32>) {
  %c0 = arith.constant 0 : index
  %r = tensor.insert %x into %a[%c0] : tensor<64xf32>
  %s = tensor.insert %x into %b[%c0] : tensor<64xf32>
  return %r, %s : tensor<64xf32>, tensor<64xf32>
}
