// bufsat opt
func.func @round_trip(%x: tensor<6xf32>) -> tensor<5xf32> {
  %e = tensor.empty() : tensor<2x3xf32>
  %packed = tensor.pack %x inner_dims_pos = [0] inner_tiles = [3] into %e : tensor<6xf32> -> tensor<2x3xf32>
  %f = tensor.empty() : tensor<5xf32>
  %r = "tensor.unpack"(%packed, %f) <{inner_dims_pos = array<i64: 0>, static_inner_tiles = array<i64: 3>}> : (tensor<2x3xf32>, tensor<5xf32>) -> tensor<5xf32>
  return %r : tensor<5xf32>
}
