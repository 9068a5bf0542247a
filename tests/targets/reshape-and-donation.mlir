// A donated buffer comes back reshaped.
// allocations 1, bytes copied 0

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

func.func private @neg(%x: tensor<64xf32>) -> tensor<64xf32> {
  %e = tensor.empty() : tensor<64xf32>
  %r = linalg.negf ins(%x : tensor<64xf32>) outs(%e : tensor<64xf32>) -> tensor<64xf32>
  return %r : tensor<64xf32>
}

func.func private @peek(%x: tensor<64xf32>) -> f32 {
  %c1 = arith.constant 1 : index
  %v = tensor.extract %x[%c1] : tensor<64xf32>
  return %v : f32
}

func.func private @square(%x: tensor<64xf32>) -> tensor<8x8xf32> {
  %a = func.call @neg(%x) : (tensor<64xf32>) -> tensor<64xf32>
  %r = tensor.expand_shape %a [[0, 1]] output_shape [8, 8] : tensor<64xf32> into tensor<8x8xf32>
  return %r : tensor<8x8xf32>
}

func.func @main() -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c32 = arith.constant 32 : index
  %one = arith.constant 1.0 : f32
  %start = func.call @iota(%one) : (f32) -> tensor<64xf32>
  %end = scf.for %i = %c0 to %c32 step %c1 iter_args(%x = %start) -> tensor<64xf32> {
    %s = func.call @square(%x) : (tensor<64xf32>) -> tensor<8x8xf32>
    %y = tensor.collapse_shape %s [[0, 1]] : tensor<8x8xf32> into tensor<64xf32>
    scf.yield %y : tensor<64xf32>
  }
  %r = func.call @peek(%end) : (tensor<64xf32>) -> f32
  return %r : f32
}
