// bufsat opt --one-shot-bufferize="bufferize-function-boundaries use-encoding-for-memory-space"
func.func private @f(%t: tensor<4xi32, 2 : i64>, %x: i32, %i: index) -> (tensor<4xi32, 2 : i64>, tensor<4xi32, 2 : i64>, tensor<4xi32>) {
  %u = tensor.insert %x into %t[%i] : tensor<4xi32, 2 : i64>
  %near = bufferization.alloc_tensor() {memory_space = 1 : i64} : tensor<4xi32>
  %full = linalg.fill ins(%x : i32) outs(%near : tensor<4xi32>) -> tensor<4xi32>
  return %t, %u, %full : tensor<4xi32, 2 : i64>, tensor<4xi32, 2 : i64>, tensor<4xi32>
}
