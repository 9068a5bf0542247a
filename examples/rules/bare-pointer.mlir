// bufsat opt --rules examples/rules/bare-pointer.rules --cost examples/rules/bare-pointer.cost
func.func private @corner(%m: tensor<?x8x8xf32>, %i: index) -> f32 {
  %x = tensor.extract %m[%i, %i, %i] : tensor<?x8x8xf32>
  return %x : f32
}

func.func @main(%m: tensor<?x8x8xf32>, %i: index) -> f32 {
  %x = call @corner(%m, %i) : (tensor<?x8x8xf32>, index) -> f32
  return %x : f32
}
