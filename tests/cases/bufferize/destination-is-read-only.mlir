// bufsat opt
func.func @f(%t: tensor<4xi32>, %out: tensor<4xi32> {bufferization.writable = false}) {
  %placed = bufferization.materialize_in_destination %t in %out : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  return
}
