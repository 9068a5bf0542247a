// bufsat opt --pin twice:result0.layout=plain --pin twice:result0=borrowed --pin twice:result1=recomputed
// Callers count on the layout of a parameter that comes back, so it is not widened for a slice.
func.func private @twice(%t: tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>) {
  return %t, %t : tensor<4xf32>, tensor<4xf32>
}

func.func @main(%x: f32, %i: index) -> f32 {
  %whole = tensor.splat %x : tensor<8xf32>
  %part = tensor.splat %x : tensor<4xf32>
  %same:2 = call @twice(%part) : (tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>)
  %both = tensor.insert_slice %part into %whole[1] [4] [1] : tensor<4xf32> into tensor<8xf32>
  %a = tensor.extract %same#0[%i] : tensor<4xf32>
  %b = tensor.extract %same#1[%i] : tensor<4xf32>
  %c = tensor.extract %both[%i] : tensor<8xf32>
  %r = math.fma %a, %b, %c : f32
  return %r : f32
}
