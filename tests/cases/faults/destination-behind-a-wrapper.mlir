// bufsat opt --pin place:body=wrapper
// A worker could be given a copy of the destination, and the caller's buffer would then miss the value.

func.func @place(%value: tensor<8xi32>, %other: tensor<8xi32>, %destination: tensor<8xi32>) -> tensor<8xi32> {
  %0 = bufferization.materialize_in_destination %value in %destination : (tensor<8xi32>, tensor<8xi32>) -> tensor<8xi32>
  return %other : tensor<8xi32>
}

func.func @main(%t: tensor<8xi32>) -> tensor<8xi32> {
  %empty = tensor.empty() : tensor<8xi32>
  %0 = func.call @place(%t, %t, %empty) : (tensor<8xi32>, tensor<8xi32>, tensor<8xi32>) -> tensor<8xi32>
  return %0 : tensor<8xi32>
}
