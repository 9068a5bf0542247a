// bufsat opt
// bufsat opt --mlir-version 15 --one-shot-bufferize="bufferize-function-boundaries allow-return-allocs"
func.func @corner(%m: memref<?x?xf32>, %x: f32) -> tensor<2x2xf32> {
  %t = bufferization.to_tensor %m : memref<?x?xf32>
  %corner = tensor.extract_slice %t[0, 0] [2, 2] [1, 1] : tensor<?x?xf32> to tensor<2x2xf32>
  %empty = linalg.init_tensor [2, 2] : tensor<2x2xf32>
  %sum = linalg.elemwise_binary ins(%corner, %x : tensor<2x2xf32>, f32) outs(%empty : tensor<2x2xf32>) -> tensor<2x2xf32>
  return %sum : tensor<2x2xf32>
}
