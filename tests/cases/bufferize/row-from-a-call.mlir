// bufsat opt --one-shot-bufferize=bufferize-function-boundaries
// The row is copied after the call, and not the matrix before it.
func.func private @row(%m: tensor<8x4xi32>) -> tensor<4xi32> {
  %row = tensor.extract_slice %m[1, 0] [1, 4] [1, 1] : tensor<8x4xi32> to tensor<4xi32>
  return %row : tensor<4xi32>
}

func.func @f(%m: tensor<8x4xi32>, %x: i32, %i: index) -> (tensor<4xi32>, tensor<8x4xi32>) {
  %row = call @row(%m) : (tensor<8x4xi32>) -> tensor<4xi32>
  %new = tensor.insert %x into %row[%i] : tensor<4xi32>
  return %new, %m : tensor<4xi32>, tensor<8x4xi32>
}
