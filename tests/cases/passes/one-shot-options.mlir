// bufsat opt --one-shot-bufferize
// bufsat opt --one-shot-bufferize="unknown-type-conversion=identity-layout-map buffer-alignment=0"
// bufsat opt --one-shot-bufferize="bufferize-function-boundaries function-boundary-type-conversion=fully-dynamic-layout-map buffer-alignment=16"
// bufsat opt --one-shot-bufferize="bufferize-function-boundaries copy-before-write"
// bufsat opt --one-shot-bufferize="bufferize-function-boundaries no-analysis-func-filter=f"
// bufsat opt --one-shot-bufferize="bufferize-function-boundaries create-deallocs drop-equivalent-func-results"
// bufsat opt --one-shot-bufferize="bufferize-function-boundaries always-aliasing-with-dest=0"
// bufsat opt --one-shot-bufferize="dialect-filter=tensor,bufferization"
// bufsat opt --one-shot-bufferize="bufferize-function-boundaries must-infer-memory-space"
// bufsat opt --one-shot-bufferize="bufferize-function-boundaries test-analysis-only dump-alias-sets"
// bufsat opt --one-shot-bufferize=print-conflicts
func.func @f(%t: tensor<4xi32>, %x: i32) -> (tensor<4xi32>, i32) {
  %c0 = arith.constant 0 : index
  %u = tensor.insert %x into %t[%c0] : tensor<4xi32>
  %splat = tensor.splat %x : tensor<4xi32>
  %empty = tensor.empty() : tensor<4xi32>
  %sum = linalg.add ins(%splat, %u : tensor<4xi32>, tensor<4xi32>) outs(%empty : tensor<4xi32>) -> tensor<4xi32>
  %y = tensor.extract %sum[%c0] : tensor<4xi32>
  return %u, %y : tensor<4xi32>, i32
}
