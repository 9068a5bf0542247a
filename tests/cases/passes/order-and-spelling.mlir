// bufsat opt -one-shot-bufferize="bufferize-function-boundaries=1 function-boundary-type-conversion=identity-layout-map" --drop-equivalent-buffer-results -allow-unregistered-dialect
// bufsat opt --pass-pipeline="builtin.module(drop-equivalent-buffer-results, one-shot-bufferize{bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map}, func.func(cse))" --copy-op linalg.copy
// bufsat opt --mlir-version 15 -one-shot-bufferize=bufferize-function-boundaries
// bufsat opt --mlir-version 15 -one-shot-bufferize
func.func private @update(%t: tensor<4xf32>, %x: f32, %i: index) -> (tensor<4xf32>, f32) {
  %first = tensor.insert %x into %t[%i] : tensor<4xf32>
  %old = tensor.extract %t[%i] : tensor<4xf32>
  %new = tensor.extract %first[%i] : tensor<4xf32>
  %sum = arith.addf %old, %new : f32
  %second = tensor.insert %sum into %t[%i] : tensor<4xf32>
  return %second, %sum : tensor<4xf32>, f32
}
