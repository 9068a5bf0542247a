// bufsat opt --one-shot-bufferize="bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map allow-return-allocs-from-loops"
// bufsat opt
func.func @f(%new: tensor<4xi32>, %t: tensor<4xi32> {bufferization.writable = true}, %i: index) -> (i32, i32) {
  %placed = bufferization.materialize_in_destination %new in %t : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  %a = tensor.extract %placed[%i] : tensor<4xi32>
  %b = tensor.extract %t[%i] : tensor<4xi32>
  return %a, %b : i32, i32
}
