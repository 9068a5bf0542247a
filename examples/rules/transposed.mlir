// bufsat opt --rules examples/rules/transposed.rules
// The callee transposes what it has computed, and its caller transposes that back.
func.func private @columns(%m: tensor<16x32xf32>) -> tensor<32x16xf32> {
  %rows = tensor.empty() : tensor<16x32xf32>
  %squares = linalg.square ins(%m : tensor<16x32xf32>) outs(%rows : tensor<16x32xf32>) -> tensor<16x32xf32>
  %empty = tensor.empty() : tensor<32x16xf32>
  %t = linalg.transpose ins(%squares : tensor<16x32xf32>) outs(%empty : tensor<32x16xf32>) permutation = [1, 0]
  return %t : tensor<32x16xf32>
}

func.func @main(%m: tensor<16x32xf32>) -> tensor<16x32xf32> {
  %t = call @columns(%m) : (tensor<16x32xf32>) -> tensor<32x16xf32>
  %empty = tensor.empty() : tensor<16x32xf32>
  %r = linalg.transpose ins(%t : tensor<32x16xf32>) outs(%empty : tensor<16x32xf32>) permutation = [1, 0]
  return %r : tensor<16x32xf32>
}
