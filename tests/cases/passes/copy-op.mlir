// bufsat opt --copy-op linalg.copy
// bufsat opt --copy-op=linalg.copy --one-shot-bufferize=bufferize-function-boundaries --buffer-results-to-out-params=modify-public-functions
// The copy that was written stays as it is.
func.func @f(%t: tensor<4xi32> {bufferization.writable = false}, %x: i32, %a: memref<2xi32>, %b: memref<2xi32>) -> tensor<4xi32> {
  %c0 = arith.constant 0 : index
  memref.copy %a, %b : memref<2xi32> to memref<2xi32>
  %u = tensor.insert %x into %t[%c0] : tensor<4xi32>
  return %u : tensor<4xi32>
}
