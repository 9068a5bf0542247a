// bufsat opt --bare-pointers --c-header -
// A row at a run-time offset is copied for the call. A constant is copied before it is returned, and a returned buffer
// has no padding before it, since MLIR returns the address of the allocation.
func.func private @square(%row: tensor<8xi32>) -> tensor<8xi32> {
  %r = arith.muli %row, %row : tensor<8xi32>
  return %r : tensor<8xi32>
}
func.func private @or_ones(%keep: i1, %row: tensor<8xi32>) -> tensor<8xi32> {
  %ones = arith.constant dense<[1, 1, 1, 1, 1, 1, 1, 2]> : tensor<8xi32>
  %r = arith.select %keep, %row, %ones : tensor<8xi32>
  return %r : tensor<8xi32>
}
func.func @switch(%m: tensor<2x8xi32>, %i: index, %keep: i1) -> tensor<8xi32> {
  %row = tensor.extract_slice %m[%i, 0] [1, 8] [1, 1] : tensor<2x8xi32> to tensor<8xi32>
  %chosen = call @or_ones(%keep, %row) : (i1, tensor<8xi32>) -> tensor<8xi32>
  %r = call @square(%chosen) : (tensor<8xi32>) -> tensor<8xi32>
  return %r : tensor<8xi32>
}
