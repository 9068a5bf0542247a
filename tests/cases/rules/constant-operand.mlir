// bufsat opt --effort 0 --verify --rules tests/cases/rules/constant-operand.rules
// bufsat opt --effort 0
// The result has its parameter's size, and can take its place, only because every call passes a margin of zero.

func.func private @twice(%t: tensor<?xi32>, %margin: index) -> tensor<?xi32> {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %t, %c0 : tensor<?xi32>
  %size = arith.subi %n, %margin : index
  %empty = tensor.empty(%size) : tensor<?xi32>
  %r = linalg.add ins(%t, %t : tensor<?xi32>, tensor<?xi32>) outs(%empty : tensor<?xi32>) -> tensor<?xi32>
  return %r : tensor<?xi32>
}

func.func @main(%x: i32, %n: index) -> tensor<?xi32> {
  %c0 = arith.constant 0 : index
  %t = tensor.splat %x[%n] : tensor<?xi32>
  %r = call @twice(%t, %c0) : (tensor<?xi32>, index) -> tensor<?xi32>
  return %r : tensor<?xi32>
}
