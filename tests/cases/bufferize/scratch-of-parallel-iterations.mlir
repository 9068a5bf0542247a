// bufsat opt
// bufsat opt --workspace
// bufsat opt --one-shot-bufferize=bufferize-function-boundaries --buffer-hoisting --buffer-loop-hoisting
// Each allocation must stay inside its parallel loop: iterations that shared one would race.
func.func @affine(%sums: memref<6xi32>, %k: index) {
  affine.parallel (%i) = (0) to (6) {
    %x = arith.index_cast %i : index to i32
    %empty = tensor.empty() : tensor<16xi32>
    %t = linalg.fill ins(%x : i32) outs(%empty : tensor<16xi32>) -> tensor<16xi32>
    %u = tensor.insert %x into %t[%i] : tensor<16xi32>
    %y = tensor.extract %u[%k] : tensor<16xi32>
    affine.store %y, %sums[%i] : memref<6xi32>
  }
  return
}

func.func @empty_from_outside(%sums: memref<6xi32>, %k: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c6 = arith.constant 6 : index
  %empty = tensor.empty() : tensor<16xi32>
  scf.parallel (%i) = (%c0) to (%c6) step (%c1) {
    %x = arith.index_cast %i : index to i32
    %t = linalg.fill ins(%x : i32) outs(%empty : tensor<16xi32>) -> tensor<16xi32>
    %u = tensor.insert %x into %t[%i] : tensor<16xi32>
    %y = tensor.extract %u[%k] : tensor<16xi32>
    memref.store %y, %sums[%i] : memref<6xi32>
  }
  return
}
