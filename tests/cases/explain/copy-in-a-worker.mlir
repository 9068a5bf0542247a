// bufsat explain --function both --pin both:body=wrapper
// The copy is in the worker, which the input does not have.
func.func @both(%t: tensor<256xf32>, %x: f32, %i: index) -> (tensor<256xf32>, tensor<256xf32>) {
  %a = tensor.insert %x into %t[%i] : tensor<256xf32>
  %y = arith.negf %x : f32
  %b = tensor.insert %y into %t[%i] : tensor<256xf32>
  return %a, %b : tensor<256xf32>, tensor<256xf32>
}
func.func @main(%x: f32, %i: index, %j: index) -> f32 {
  %t = tensor.splat %x : tensor<256xf32>
  %a, %b = call @both(%t, %x, %i) : (tensor<256xf32>, f32, index) -> (tensor<256xf32>, tensor<256xf32>)
  %p = tensor.extract %a[%j] : tensor<256xf32>
  %q = tensor.extract %b[%j] : tensor<256xf32>
  %r = arith.addf %p, %q : f32
  return %r : f32
}
