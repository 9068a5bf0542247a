// bufsat opt --split-input-file
// Each piece is well formed, but breaks a rule that a stage or the interpreter relies on.
func.func @gather_axis(%grid: tensor<4x4xf32>, %at: tensor<2x1xindex>) {
  %r = tensor.gather %grid[%at] gather_dims([2]) : (tensor<4x4xf32>, tensor<2x1xindex>) -> tensor<2x4xf32>
  return
}
// -----
func.func @gather_rows(%grid: tensor<4x4xf32>, %at: tensor<index>) {
  %r = tensor.gather %grid[%at] gather_dims([0]) : (tensor<4x4xf32>, tensor<index>) -> tensor<4xf32>
  return
}
// -----
func.func @scatter_rank(%grid: tensor<4x4xf32>, %x: tensor<f32>, %at: tensor<3x1xindex>) {
  %r = tensor.scatter %x into %grid[%at] scatter_dims([0]) unique
    : (tensor<f32>, tensor<4x4xf32>, tensor<3x1xindex>) -> tensor<4x4xf32>
  return
}
// -----
func.func @bitcast_width(%grid: tensor<4x4xf32>) {
  %r = tensor.bitcast %grid : tensor<4x4xf32> to tensor<4x4xi8>
  return
}
// -----
func.func @reshape_count(%grid: tensor<4x4xf32>, %shape: tensor<1xindex>) {
  %r = tensor.reshape %grid(%shape) : (tensor<4x4xf32>, tensor<1xindex>) -> tensor<15xf32>
  return
}
// -----
func.func @insert_outside_forall(%grid: tensor<4x4xf32>) {
  tensor.parallel_insert_slice %grid into %grid[0, 0] [4, 4] [1, 1] : tensor<4x4xf32> into tensor<4x4xf32>
  return
}
// -----
func.func @matmul_rank(%a: memref<4xf32>, %b: memref<4x4xf32>) {
  linalg.matmul ins(%a, %b : memref<4xf32>, memref<4x4xf32>) outs(%b : memref<4x4xf32>)
  return
}
// -----
func.func @matmul_inputs(%b: memref<4x4xf32>) {
  linalg.matmul ins(%b : memref<4x4xf32>) outs(%b : memref<4x4xf32>)
  return
}
// -----
func.func @window_leaves_input(%a: memref<4xf32>, %b: memref<3xf32>) {
  linalg.conv_1d ins(%a, %b : memref<4xf32>, memref<3xf32>) outs(%b : memref<3xf32>)
  return
}
// -----
func.func @softmax_axis(%grid: tensor<4x4xf32>) {
  %r = linalg.softmax dimension(2) ins(%grid : tensor<4x4xf32>) outs(%grid : tensor<4x4xf32>) -> tensor<4x4xf32>
  return
}
// -----
func.func @pack_axis(%grid: tensor<4x4xf32>, %to: tensor<4x2x2xf32>) {
  %r = linalg.pack %grid inner_dims_pos = [2] inner_tiles = [2] into %to : tensor<4x4xf32> -> tensor<4x2x2xf32>
  return
}
// -----
func.func @index_outside_linalg() {
  %i = linalg.index 0 : index
  return
}
// -----
func.func @collapse_with_gaps(%m: memref<4x4xf32, strided<[8, 1]>>) {
  %r = memref.collapse_shape %m [[0, 1]] : memref<4x4xf32, strided<[8, 1]>> into memref<16xf32>
  return
}
// -----
func.func @view_changes_space(%m: memref<4xf32, 1>) {
  %r = memref.subview %m[0] [2] [1] : memref<4xf32, 1> to memref<2xf32>
  return
}
// -----
func.func @alloc_symbols() {
  %r = memref.alloc() : memref<4xf32, strided<[?]>>
  return
}
// -----
func.func @alignment(%m: memref<4xf32>) {
  %r = memref.assume_alignment %m, 12 : memref<4xf32>
  return
}
// -----
func.func @materialize_read_only(%t: tensor<4xf32>, %m: memref<4xf32>) {
  bufferization.materialize_in_destination %t in %m : (tensor<4xf32>, memref<4xf32>) -> ()
  return
}
// -----
func.func @extension_narrows(%x: i32) {
  %r = arith.extsi %x : i32 to i8
  return
}
// -----
func.func @rounding(%x: f64) {
  %r = arith.truncf %x "sideways" : f64 to f32
  return
}
// -----
func.func @lane_outside(%v: vector<4xf32>) {
  %r = vector.extract %v[4] : f32 from vector<4xf32>
  return
}
// -----
func.func @shuffle_outside(%v: vector<2xf32>) {
  %r = vector.shuffle %v, %v [0, 4] : vector<2xf32>, vector<2xf32>
  return
}
// -----
func.func @broadcast_shrinks(%v: vector<4xf32>) {
  %r = vector.broadcast %v : vector<4xf32> to vector<2xf32>
  return
}
// -----
func.func @mask_lanes(%m: memref<8xf32>, %i: index, %mask: vector<2xi1>, %v: vector<4xf32>) {
  vector.maskedstore %m[%i], %mask, %v : memref<8xf32>, vector<2xi1>, vector<4xf32>
  return
}
// -----
func.func @zero_basis(%i: index) {
  %r:2 = affine.delinearize_index %i into (4, 0) : index, index
  return
}
// -----
func.func @not_affine(%i: index) {
  %r = affine.apply affine_map<(d0) -> (d0 * d0)>(%i)
  return
}
// -----
func.func private @layout_rank(tensor<4xf32> {bufferization.buffer_layout = affine_map<(i, j) -> (j, i)>})
// -----
func.func private @access(tensor<4xf32> {bufferization.access = "sometimes"})
