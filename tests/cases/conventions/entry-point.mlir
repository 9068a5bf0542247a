// bufsat opt
// bufsat opt --modify-public-functions --workspace
// A public function keeps the plain convention unless it may change. Then it allocates nothing.
func.func @step(%x: tensor<4x4xf32>, %w: tensor<4x4xf32> {jax.buffer_donor}) -> (tensor<4x4xf32>, tensor<4x4xf32>) {
  %empty = tensor.empty() : tensor<4x4xf32>
  %t = linalg.transpose ins(%x : tensor<4x4xf32>) outs(%empty : tensor<4x4xf32>) permutation = [1, 0]
  %u = linalg.transpose ins(%w : tensor<4x4xf32>) outs(%empty : tensor<4x4xf32>) permutation = [1, 0]
  %y = linalg.add ins(%t, %u : tensor<4x4xf32>, tensor<4x4xf32>) outs(%empty : tensor<4x4xf32>) -> tensor<4x4xf32>
  %v = linalg.sub ins(%w, %y : tensor<4x4xf32>, tensor<4x4xf32>) outs(%empty : tensor<4x4xf32>) -> tensor<4x4xf32>
  return %y, %v : tensor<4x4xf32>, tensor<4x4xf32>
}
