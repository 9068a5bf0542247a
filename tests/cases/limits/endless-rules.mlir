// bufsat opt --verify -o /dev/null --rules tests/cases/limits/endless-rules.rules
func.func private @twice(%t: tensor<4xi32>) -> tensor<4xi32> {
  %empty = tensor.empty() : tensor<4xi32>
  %sum = linalg.add ins(%t, %t : tensor<4xi32>, tensor<4xi32>) outs(%empty : tensor<4xi32>) -> tensor<4xi32>
  return %sum : tensor<4xi32>
}
func.func @main(%t: tensor<4xi32>) -> tensor<4xi32> {
  %twice = call @twice(%t) : (tensor<4xi32>) -> tensor<4xi32>
  return %twice : tensor<4xi32>
}
