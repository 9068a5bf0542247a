// bufsat opt --one-shot-bufferize="bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map"
func.func private @f(%t: tensor<8xi32>, %tiles: tensor<2x4xi32>) -> tensor<2x4xi32> {
  %r = linalg.pack %t inner_dims_pos = [0] inner_tiles = [4] into %tiles : tensor<8xi32> -> tensor<2x4xi32>
  return %r : tensor<2x4xi32>
}
