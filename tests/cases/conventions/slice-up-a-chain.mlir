// bufsat opt
// A result is built in a row, from two levels down.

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

func.func private @poke(%x: tensor<64xf32>, %i: index) -> tensor<64xf32> {
  %one = arith.constant 1.0 : f32
  %r = tensor.insert %one into %x[%i] : tensor<64xf32>
  return %r : tensor<64xf32>
}

func.func private @outer(%i: index) -> tensor<64xf32> {
  %one = arith.constant 1.0 : f32
  %a = func.call @iota(%one) : (f32) -> tensor<64xf32>
  %b = func.call @poke(%a, %i) : (tensor<64xf32>, index) -> tensor<64xf32>
  return %b : tensor<64xf32>
}

func.func @main() -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c32 = arith.constant 32 : index
  %one = arith.constant 1.0 : f32
  %start = tensor.splat %one : tensor<32x64xf32>
  %end = scf.for %i = %c0 to %c32 step %c1 iter_args(%m = %start) -> tensor<32x64xf32> {
    %y = func.call @outer(%i) : (index) -> tensor<64xf32>
    %next = tensor.insert_slice %y into %m[%i, 0] [1, 64] [1, 1] : tensor<64xf32> into tensor<32x64xf32>
    scf.yield %next : tensor<32x64xf32>
  }
  %r = tensor.extract %end[%c1, %c2] : tensor<32x64xf32>
  return %r : f32
}
