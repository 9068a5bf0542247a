// bufsat opt --rules examples/rules/merged-results.rules
func.func private @bounds(%x: f32) -> (tensor<4x4xf32>, tensor<8xf32>) {
  %y = arith.negf %x : f32
  %low = tensor.splat %y : tensor<4x4xf32>
  %high = tensor.splat %x : tensor<8xf32>
  return %low, %high : tensor<4x4xf32>, tensor<8xf32>
}

func.func @main(%x: f32, %i: index) -> f32 {
  %low, %high = call @bounds(%x) : (f32) -> (tensor<4x4xf32>, tensor<8xf32>)
  %a = tensor.extract %low[%i, %i] : tensor<4x4xf32>
  %b = tensor.extract %high[%i] : tensor<8xf32>
  %width = arith.subf %b, %a : f32
  return %width : f32
}
