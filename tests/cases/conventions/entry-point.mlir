// bufsat opt
// bufsat opt --modify-public-functions --workspace
// A public function keeps the plain convention unless it may change. Then it allocates nothing.
#id = affine_map<(i, j) -> (i, j)>
#swap = affine_map<(i, j) -> (j, i)>
func.func @step(%x: tensor<4x4xf32>, %w: tensor<4x4xf32> {jax.buffer_donor}) -> (tensor<4x4xf32>, tensor<4x4xf32>) {
  %empty = tensor.empty() : tensor<4x4xf32>
  %t = linalg.elementwise kind=#linalg.elementwise_kind<negf> indexing_maps = [#swap, #id] ins(%x : tensor<4x4xf32>) outs(%empty : tensor<4x4xf32>) -> tensor<4x4xf32>
  %u = linalg.elementwise kind=#linalg.elementwise_kind<negf> indexing_maps = [#swap, #id] ins(%w : tensor<4x4xf32>) outs(%empty : tensor<4x4xf32>) -> tensor<4x4xf32>
  %y = linalg.add ins(%t, %u : tensor<4x4xf32>, tensor<4x4xf32>) outs(%empty : tensor<4x4xf32>) -> tensor<4x4xf32>
  %v = linalg.sub ins(%w, %y : tensor<4x4xf32>, tensor<4x4xf32>) outs(%empty : tensor<4x4xf32>) -> tensor<4x4xf32>
  return %y, %v : tensor<4x4xf32>, tensor<4x4xf32>
}
