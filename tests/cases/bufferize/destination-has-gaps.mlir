// bufsat opt
func.func @f(%t: tensor<4xi32>, %out: tensor<4x4xi32>) {
  %tile = tensor.extract_slice %out[0, 0] [2, 2] [1, 1] : tensor<4x4xi32> to tensor<2x2xi32>
  %flat = tensor.collapse_shape %tile [[0, 1]] : tensor<2x2xi32> into tensor<4xi32>
  %placed = bufferization.materialize_in_destination %t in %flat : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  return
}
