// The deepest level fills the buffer, and the others update it.
// allocations 1, bytes copied 0

func.func private @new(%x: f32) -> tensor<64xf32> {
  %e = tensor.empty() : tensor<64xf32>
  %r = linalg.fill ins(%x : f32) outs(%e : tensor<64xf32>) -> tensor<64xf32>
  return %r : tensor<64xf32>
}

func.func private @poke(%x: tensor<64xf32>, %i: index) -> tensor<64xf32> {
  %one = arith.constant 1.0 : f32
  %r = tensor.insert %one into %x[%i] : tensor<64xf32>
  return %r : tensor<64xf32>
}

func.func private @peek(%x: tensor<64xf32>) -> f32 {
  %c1 = arith.constant 1 : index
  %v = tensor.extract %x[%c1] : tensor<64xf32>
  return %v : f32
}

func.func private @step(%n: index) -> tensor<64xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one = arith.constant 1.0 : f32
  %done = arith.cmpi eq, %n, %c0 : index
  %r = scf.if %done -> tensor<64xf32> {
    %a = func.call @new(%one) : (f32) -> tensor<64xf32>
    scf.yield %a : tensor<64xf32>
  } else {
    %m = arith.subi %n, %c1 : index
    %a = func.call @step(%m) : (index) -> tensor<64xf32>
    %b = func.call @poke(%a, %n) : (tensor<64xf32>, index) -> tensor<64xf32>
    scf.yield %b : tensor<64xf32>
  }
  return %r : tensor<64xf32>
}

func.func @main() -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c32 = arith.constant 32 : index
  %zero = arith.constant 0.0 : f32
  %r = scf.for %i = %c0 to %c32 step %c1 iter_args(%sum = %zero) -> f32 {
    %y = func.call @step(%c4) : (index) -> tensor<64xf32>
    %v = func.call @peek(%y) : (tensor<64xf32>) -> f32
    %more = arith.addf %sum, %v : f32
    scf.yield %more : f32
  }
  return %r : f32
}
