// bufsat opt
// As JAX writes it: the offset comes from a constant tensor, after the update is computed. Nothing is copied.
func.func @relax(%grid: tensor<8xf32> {bufferization.writable = true}) -> f32 {
  %inner = tensor.extract_slice %grid[1] [6] [1] : tensor<8xf32> to tensor<6xf32>
  %empty = tensor.empty() : tensor<6xf32>
  %new = linalg.negf ins(%inner : tensor<6xf32>) outs(%empty : tensor<6xf32>) -> tensor<6xf32>
  %one = arith.constant dense<1> : tensor<i64>
  %start = tensor.extract %one[] : tensor<i64>
  %index = arith.index_cast %start : i64 to index
  %c2 = arith.constant 2 : index
  %offset = arith.minsi %index, %c2 : index
  %next = tensor.insert_slice %new into %grid[%offset] [6] [1] : tensor<6xf32> into tensor<8xf32>
  %x = tensor.extract %next[%c2] : tensor<8xf32>
  return %x : f32
}
