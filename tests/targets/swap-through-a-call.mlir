// The callee returns an argument in the place of the other.
// allocations 2, bytes copied 0

func.func private @iota(%x: f32) -> tensor<64xf32> {
  %r = tensor.generate {
  ^bb0(%i: index):
    %n = arith.index_cast %i : index to i32
    %f = arith.sitofp %n : i32 to f32
    %v = arith.addf %f, %x : f32
    tensor.yield %v : f32
  } : tensor<64xf32>
  return %r : tensor<64xf32>
}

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

func.func private @step(%u: tensor<64xf32>, %v: tensor<64xf32>) -> (tensor<64xf32>, tensor<64xf32>) {
  %a = func.call @add(%u, %v) : (tensor<64xf32>, tensor<64xf32>) -> tensor<64xf32>
  return %v, %a : tensor<64xf32>, tensor<64xf32>
}

func.func @main() -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c32 = arith.constant 32 : index
  %one = arith.constant 1.0 : f32
  %zero = arith.constant 0.0 : f32
  %u0 = func.call @iota(%one) : (f32) -> tensor<64xf32>
  %v0 = func.call @iota(%zero) : (f32) -> tensor<64xf32>
  %end:2 = scf.for %i = %c0 to %c32 step %c1 iter_args(%u = %u0, %v = %v0) -> (tensor<64xf32>, tensor<64xf32>) {
    %y:2 = func.call @step(%u, %v) : (tensor<64xf32>, tensor<64xf32>) -> (tensor<64xf32>, tensor<64xf32>)
    scf.yield %y#0, %y#1 : tensor<64xf32>, tensor<64xf32>
  }
  %all = func.call @add(%end#0, %end#1) : (tensor<64xf32>, tensor<64xf32>) -> tensor<64xf32>
  %r = func.call @peek(%all) : (tensor<64xf32>) -> f32
  return %r : f32
}
