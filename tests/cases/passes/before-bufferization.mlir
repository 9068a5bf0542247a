// bufsat opt --convert-elementwise-to-linalg --empty-tensor-to-alloc-tensor
// bufsat opt --convert-elementwise-to-linalg --empty-tensor-to-alloc-tensor --one-shot-bufferize=bufferize-function-boundaries --buffer-deallocation-pipeline
// A result goes to an operand of its type if there is one, and to a new tensor otherwise.
func.func @compare(%a: tensor<?x4xi32>) -> tensor<?x4xi1> {
  %square = arith.muli %a, %a : tensor<?x4xi32>
  %less = arith.cmpi slt, %square, %a : tensor<?x4xi32>
  return %less : tensor<?x4xi1>
}

// A scalar condition stays a scalar. Between tensors that may differ in size, the choice stays whole.
func.func @choose(%first: i1, %a: tensor<2xi32>, %b: tensor<2xi32>, %c: tensor<3xi32>) -> tensor<?xi32> {
  %ab = arith.select %first, %a, %b : tensor<2xi32>
  %short = tensor.cast %ab : tensor<2xi32> to tensor<?xi32>
  %long = tensor.cast %c : tensor<3xi32> to tensor<?xi32>
  %either = arith.select %first, %long, %short : tensor<?xi32>
  return %either : tensor<?xi32>
}
