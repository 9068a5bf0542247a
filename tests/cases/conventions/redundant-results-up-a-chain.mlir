// bufsat opt
// Repeated and unread results pass through a second function.

func.func private @add(%x: tensor<64xf32>, %y: tensor<64xf32>) -> tensor<64xf32> {
  %e = tensor.empty() : tensor<64xf32>
  %r = linalg.add ins(%x, %y : tensor<64xf32>, tensor<64xf32>) outs(%e : tensor<64xf32>) -> tensor<64xf32>
  return %r : tensor<64xf32>
}

func.func private @peek(%x: tensor<64xf32>) -> f32 {
  %c1 = arith.constant 1 : index
  %v = tensor.extract %x[%c1] : tensor<64xf32>
  return %v : f32
}

func.func private @inner(%f: f32) -> (tensor<64xf32>, tensor<64xf32>, tensor<64xf32>) {
  %a = tensor.splat %f : tensor<64xf32>
  %b = tensor.cast %a : tensor<64xf32> to tensor<64xf32>
  %u = linalg.negf ins(%b : tensor<64xf32>) outs(%b : tensor<64xf32>) -> tensor<64xf32>
  return %b, %b, %u : tensor<64xf32>, tensor<64xf32>, tensor<64xf32>
}

func.func private @outer(%f: f32) -> (tensor<64xf32>, tensor<64xf32>, tensor<64xf32>) {
  %t:3 = func.call @inner(%f) : (f32) -> (tensor<64xf32>, tensor<64xf32>, tensor<64xf32>)
  return %t#0, %t#1, %t#2 : tensor<64xf32>, tensor<64xf32>, tensor<64xf32>
}

func.func @main() -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c32 = arith.constant 32 : index
  %one = arith.constant 1.0 : f32
  %zero = arith.constant 0.0 : f32
  %r = scf.for %i = %c0 to %c32 step %c1 iter_args(%sum = %zero) -> f32 {
    %t:3 = func.call @outer(%one) : (f32) -> (tensor<64xf32>, tensor<64xf32>, tensor<64xf32>)
    %y = func.call @add(%t#0, %t#1) : (tensor<64xf32>, tensor<64xf32>) -> tensor<64xf32>
    %v = func.call @peek(%y) : (tensor<64xf32>) -> f32
    %more = arith.addf %sum, %v : f32
    scf.yield %more : f32
  }
  return %r : f32
}
