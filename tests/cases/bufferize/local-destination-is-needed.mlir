// bufsat opt -o /dev/null
// No caller can see where this value goes, so a new buffer will do.
func.func @f(%new: tensor<4xi32>, %x: i32, %i: index) -> (i32, i32) {
  %t = tensor.splat %x : tensor<4xi32>
  %placed = bufferization.materialize_in_destination %new in %t : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  %a = tensor.extract %placed[%i] : tensor<4xi32>
  %b = tensor.extract %t[%i] : tensor<4xi32>
  return %a, %b : i32, i32
}
