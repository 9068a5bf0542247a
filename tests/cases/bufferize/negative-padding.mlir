// bufsat opt
// The source does not fit into the result, so there is no subview to copy it to.
func.func private @crop(%t: tensor<4xf32>, %x: f32, %i: index) -> f32 {
  %r = tensor.pad %t low[-1] high[0] {
  ^bb0(%j: index):
    tensor.yield %x : f32
  } : tensor<4xf32> to tensor<3xf32>
  %y = tensor.extract %r[%i] : tensor<3xf32>
  return %y : f32
}
