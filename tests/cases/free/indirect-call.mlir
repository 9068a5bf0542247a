// bufsat opt
// The tensor that an indirect call returns is its caller's to free.
func.func private @f(%x: f32) -> tensor<4xf32> {
  %t = tensor.splat %x : tensor<4xf32>
  return %t : tensor<4xf32>
}

func.func @main(%x: f32, %i: index) -> f32 {
  %f = constant @f : (f32) -> tensor<4xf32>
  %t = call_indirect %f(%x) : (f32) -> tensor<4xf32>
  %y = tensor.extract %t[%i] : tensor<4xf32>
  return %y : f32
}
