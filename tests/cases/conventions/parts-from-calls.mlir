// bufsat opt
// The parts of a concatenation come from calls.

func.func private @new(%x: f32) -> tensor<64xf32> {
  %e = tensor.empty() : tensor<64xf32>
  %r = linalg.fill ins(%x : f32) outs(%e : tensor<64xf32>) -> tensor<64xf32>
  return %r : tensor<64xf32>
}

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

func.func private @peek(%x: tensor<64xf32>) -> f32 {
  %c1 = arith.constant 1 : index
  %v = tensor.extract %x[%c1] : tensor<64xf32>
  return %v : f32
}

func.func private @both(%f: f32) -> tensor<128xf32> {
  %a = func.call @iota(%f) : (f32) -> tensor<64xf32>
  %b = func.call @new(%f) : (f32) -> tensor<64xf32>
  %r = tensor.concat dim(0) %a, %b : (tensor<64xf32>, tensor<64xf32>) -> tensor<128xf32>
  return %r : tensor<128xf32>
}

func.func @main() -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c32 = arith.constant 32 : index
  %one = arith.constant 1.0 : f32
  %zero = arith.constant 0.0 : f32
  %r = scf.for %i = %c0 to %c32 step %c1 iter_args(%sum = %zero) -> f32 {
    %t = func.call @both(%one) : (f32) -> tensor<128xf32>
    %y = tensor.extract_slice %t[32] [64] [1] : tensor<128xf32> to tensor<64xf32>
    %v = func.call @peek(%y) : (tensor<64xf32>) -> f32
    %more = arith.addf %sum, %v : f32
    scf.yield %more : f32
  }
  return %r : f32
}
