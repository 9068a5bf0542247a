// bufsat opt
func.func @whole_tiles(%x: tensor<4x2x6xf32>) -> tensor<2x2x2x3x2xf32> {
  %e = tensor.empty() : tensor<2x2x2x3x2xf32>
  %r = linalg.pack %x outer_dims_perm = [1, 2, 0] inner_dims_pos = [2, 0] inner_tiles = [3, 2] into %e : tensor<4x2x6xf32> -> tensor<2x2x2x3x2xf32>
  return %r : tensor<2x2x2x3x2xf32>
}

func.func @padded(%x: tensor<7x8xi32>, %pad: i32) -> tensor<2x2x4x4xi32> {
  %e = tensor.empty() : tensor<2x2x4x4xi32>
  %r = linalg.pack %x padding_value(%pad : i32) outer_dims_perm = [1, 0] inner_dims_pos = [0, 1] inner_tiles = [4, 4] into %e : tensor<7x8xi32> -> tensor<2x2x4x4xi32>
  return %r : tensor<2x2x4x4xi32>
}

func.func @cropped(%x: tensor<2x2x2x3x2xf32>) -> tensor<3x2x5xf32> {
  %e = tensor.empty() : tensor<3x2x5xf32>
  %r = linalg.unpack %x outer_dims_perm = [1, 2, 0] inner_dims_pos = [2, 0] inner_tiles = [3, 2] into %e : tensor<2x2x2x3x2xf32> -> tensor<3x2x5xf32>
  return %r : tensor<3x2x5xf32>
}

func.func @dynamic(%x: tensor<?x?xf32>, %pad: f32, %less: index) -> (tensor<?x?x?x2xf32>, tensor<?x?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %tile = arith.addi %less, %c1 : index
  %rows = tensor.dim %x, %c0 : tensor<?x?xf32>
  %columns = tensor.dim %x, %c1 : tensor<?x?xf32>
  %down = arith.ceildivsi %rows, %tile : index
  %across = arith.ceildivsi %columns, %c2 : index
  %e = tensor.empty(%down, %across, %tile) : tensor<?x?x?x2xf32>
  %packed = linalg.pack %x padding_value(%pad : f32) inner_dims_pos = [0, 1] inner_tiles = [%tile, 2] into %e : tensor<?x?xf32> -> tensor<?x?x?x2xf32>
  // The argument may not be written, and its contents are not needed.
  %back = linalg.unpack %packed inner_dims_pos = [0, 1] inner_tiles = [%tile, 2] into %x : tensor<?x?x?x2xf32> -> tensor<?x?xf32>
  return %packed, %back : tensor<?x?x?x2xf32>, tensor<?x?xf32>
}

// With no tile it transposes, which cannot be done in place.
func.func @into_itself(%x: tensor<3x3xf32> {bufferization.writable = true}) -> tensor<3x3xf32> {
  %r = linalg.pack %x outer_dims_perm = [1, 0] inner_dims_pos = [] inner_tiles = [] into %x : tensor<3x3xf32> -> tensor<3x3xf32>
  return %r : tensor<3x3xf32>
}
