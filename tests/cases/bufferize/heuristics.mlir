// bufsat opt --one-shot-bufferize="bufferize-function-boundaries test-analysis-only"
// bufsat opt --one-shot-bufferize="bufferize-function-boundaries test-analysis-only analysis-heuristic=top-down"
// bufsat opt --one-shot-bufferize="bufferize-function-boundaries copy-before-write function-boundary-type-conversion=identity-layout-map"
func.func @two_fills(%t: tensor<4xi32>, %x: i32, %y: i32) -> (tensor<4xi32>, tensor<4xi32>) {
  %first = linalg.fill ins(%x : i32) outs(%t : tensor<4xi32>) -> tensor<4xi32>
  %second = linalg.fill ins(%y : i32) outs(%t : tensor<4xi32>) -> tensor<4xi32>
  return %first, %second : tensor<4xi32>, tensor<4xi32>
}
