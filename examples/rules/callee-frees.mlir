// bufsat opt --rules examples/rules/callee-frees.rules --cost examples/rules/callee-frees.cost
// The callee is done with its large argument before it makes a large buffer of another type.
func.func private @rescale(%weights: tensor<1024xf32>, %i: index) -> i64 {
  %x = tensor.extract %weights[%i] : tensor<1024xf32>
  %k = arith.fptosi %x : f32 to i64
  %table = tensor.splat %k : tensor<1024xi64>
  %y = tensor.extract %table[%i] : tensor<1024xi64>
  return %y : i64
}

func.func @main(%x: f32, %i: index) -> i64 {
  %weights = tensor.splat %x : tensor<1024xf32>
  %y = call @rescale(%weights, %i) : (tensor<1024xf32>, index) -> i64
  return %y : i64
}
