// bufsat opt --one-shot-bufferize=bufferize-function-boundaries
func.func @reshapes(%t: tensor<i32>) -> tensor<i32> {
  %c1 = arith.constant 1 : index
  %wide = tensor.expand_shape %t [] output_shape [%c1] : tensor<i32> into tensor<?xi32>
  %narrow = tensor.collapse_shape %wide [] : tensor<?xi32> into tensor<i32>
  return %narrow : tensor<i32>
}

// The stride is not known to be one, so the transfers become a load and a store.
func.func @transfers(%t: tensor<4xi32>, %x: i32) -> tensor<4xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %v = vector.transfer_read %t[%c0], %x : tensor<4xi32>, vector<i32>
  %r = vector.transfer_write %v, %t[%c1] : vector<i32>, tensor<4xi32>
  return %r : tensor<4xi32>
}
