// bufsat opt
// bufsat opt --print normal
// No use states the types of these results. The text of their ops does.
func.func @tosa(%x: tensor<4x8xf32>, %c: tensor<i1>) -> tensor<32xf32> {
  %shape = tosa.const_shape {values = dense<32> : tensor<1xindex>} : () -> !tosa.shape<1>
  %e = tensor.empty() : tensor<4x8xf32>
  %p = linalg.exp ins(%x : tensor<4x8xf32>) outs(%e : tensor<4x8xf32>) -> tensor<4x8xf32>
  %t = tosa.tanh %p : (tensor<4x8xf32>) -> tensor<4x8xf32>
  %u = tosa.cond_if %c (%inner = %t) : tensor<i1> (tensor<4x8xf32>) -> tensor<4x8xf32> {
    tosa.yield %inner : tensor<4x8xf32>
  }
  %r = tosa.reshape %u, %shape : (tensor<4x8xf32>, !tosa.shape<1>) -> tensor<32xf32>
  return %r : tensor<32xf32>
}

func.func @stablehlo(%x: tensor<4x8xf32>, %keep: tensor<4xi1>) -> tensor<4xf32> {
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %square = stablehlo.multiply %x, %x : tensor<4x8xf32>
  %sum = stablehlo.reduce(%square init: %zero) applies stablehlo.add across dimensions = [1] : (tensor<4x8xf32>, tensor<f32>) -> tensor<4xf32>
  %most = stablehlo.reduce(%square init: %zero) across dimensions = [1] : (tensor<4x8xf32>, tensor<f32>) -> tensor<4xf32>
   reducer(%a: tensor<f32>, %b: tensor<f32>) {
    %larger = stablehlo.maximum %a, %b : tensor<f32>
    stablehlo.return %larger : tensor<f32>
  }
  %chosen = stablehlo.select %keep, %sum, %most : tensor<4xi1>, tensor<4xf32>
  %r = stablehlo.negate %chosen : tensor<4xf32>
  return %r : tensor<4xf32>
}

func.func @loop(%n: tensor<i32>, %x: tensor<4xf32>) -> tensor<4xf32> {
  %last:2 = stablehlo.while(%i = %n, %y = %x) : tensor<i32>, tensor<4xf32>
   cond {
    %more = stablehlo.compare LT, %i, %n, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %more : tensor<i1>
  } do {
    %twice = stablehlo.add %y, %y : tensor<4xf32>
    stablehlo.return %i, %twice : tensor<i32>, tensor<4xf32>
  }
  return %last#1 : tensor<4xf32>
}

// A use prevails over what the text seems to show.
func.func @use_prevails(%x: tensor<?xf32>) -> index {
  %n = my.length %x : tensor<?xf32>
  return %n : index
}

func.func @hidden(%x: tensor<?xf32>) {
  %n = my.length %x
  return
}
