// A reshaped result is built in a row.
// allocations 1, bytes copied 0

func.func private @flat(%f: f32) -> tensor<64xf32> {
  %a = tensor.splat %f : tensor<8x8xf32>
  %r = tensor.collapse_shape %a [[0, 1]] : tensor<8x8xf32> into tensor<64xf32>
  return %r : tensor<64xf32>
}

func.func @main() -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c32 = arith.constant 32 : index
  %one = arith.constant 1.0 : f32
  %start = tensor.splat %one : tensor<32x64xf32>
  %end = scf.for %i = %c0 to %c32 step %c1 iter_args(%m = %start) -> tensor<32x64xf32> {
    %y = func.call @flat(%one) : (f32) -> tensor<64xf32>
    %next = tensor.insert_slice %y into %m[%i, 0] [1, 64] [1, 1] : tensor<64xf32> into tensor<32x64xf32>
    scf.yield %next : tensor<32x64xf32>
  }
  %r = tensor.extract %end[%c1, %c2] : tensor<32x64xf32>
  return %r : f32
}
