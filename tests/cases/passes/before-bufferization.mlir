// bufsat opt --convert-elementwise-to-linalg --empty-tensor-to-alloc-tensor
// bufsat opt --convert-elementwise-to-linalg --empty-tensor-to-alloc-tensor --one-shot-bufferize=bufferize-function-boundaries --buffer-deallocation-pipeline
// A result goes to an operand of its type if there is one, and a scalar condition stays a scalar.
func.func @choose(%a: tensor<?x4xi32>, %first: i1) -> (tensor<?x4xi32>, tensor<?x4xi1>) {
  %square = arith.muli %a, %a overflow<nsw> : tensor<?x4xi32>
  %chosen = arith.select %first, %a, %square : tensor<?x4xi32>
  %sum, %carry = arith.addui_extended %chosen, %a : tensor<?x4xi32>, tensor<?x4xi1>
  return %sum, %carry : tensor<?x4xi32>, tensor<?x4xi1>
}
