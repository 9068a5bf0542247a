// A callee returns a row, which another updates.
// allocations 1, bytes copied 0

func.func private @poke(%x: tensor<64xf32>, %i: index) -> tensor<64xf32> {
  %one = arith.constant 1.0 : f32
  %r = tensor.insert %one into %x[%i] : tensor<64xf32>
  return %r : tensor<64xf32>
}

func.func private @row(%m: tensor<32x64xf32>, %i: index) -> tensor<64xf32> {
  %x = tensor.extract_slice %m[%i, 0] [1, 64] [1, 1] : tensor<32x64xf32> to tensor<64xf32>
  return %x : tensor<64xf32>
}

func.func @main() -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c32 = arith.constant 32 : index
  %one = arith.constant 1.0 : f32
  %start = tensor.splat %one : tensor<32x64xf32>
  %end = scf.for %i = %c0 to %c32 step %c1 iter_args(%m = %start) -> tensor<32x64xf32> {
    %x = func.call @row(%m, %i) : (tensor<32x64xf32>, index) -> tensor<64xf32>
    %y = func.call @poke(%x, %i) : (tensor<64xf32>, index) -> tensor<64xf32>
    %next = tensor.insert_slice %y into %m[%i, 0] [1, 64] [1, 1] : tensor<64xf32> into tensor<32x64xf32>
    scf.yield %next : tensor<32x64xf32>
  }
  %r = tensor.extract %end[%c1, %c2] : tensor<32x64xf32>
  return %r : f32
}
