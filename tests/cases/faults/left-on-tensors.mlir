// bufsat opt --split-input-file
// A global stays a tensor where the sparsifier takes over. The types after the colon are those of the operands.

#S = #sparse_tensor.encoding<{map = (d0) -> (d0 : compressed)}>
ml_program.global private mutable @g(dense<1.0> : tensor<4xf32>) : tensor<4xf32>
func.func @main() -> f32 {
  %c0 = arith.constant 0 : index
  %k = arith.constant dense<9.0> : tensor<4xf32>
  %s = tensor.empty() : tensor<4xf32, #S>
  %old = ml_program.global_load @g : tensor<4xf32>
  ml_program.global_store @g = %k : tensor<4xf32>
  %d = linalg.add ins(%old, %old : tensor<4xf32>, tensor<4xf32>) outs(%k : tensor<4xf32>) -> tensor<4xf32>
  %v = tensor.extract %d[%c0] : tensor<4xf32>
  return %v : f32
}

// -----

func.func @f(%x: tensor<1xindex>, %i: index) -> index {
  %w = shape.cstr_broadcastable %x, %x : tensor<1xindex>, tensor<1xindex>
  %r = shape.assuming %w -> index {
    %v = tensor.extract %x[%i] : tensor<1xindex>
    shape.assuming_yield %v : index
  }
  return %r : index
}
