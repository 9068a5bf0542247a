// bufsat opt --eliminate-empty-tensors
func.func @into_a_slice(%t: tensor<8xf32>, %x: f32, %i: index) -> tensor<8xf32> {
  %blank = tensor.empty() : tensor<4xf32>
  %part = linalg.fill ins(%x : f32) outs(%blank : tensor<4xf32>) -> tensor<4xf32>
  %new = tensor.insert_slice %part into %t[%i] [4] [1] : tensor<4xf32> into tensor<8xf32>
  return %new : tensor<8xf32>
}

func.func @offset_comes_too_late(%t: tensor<8xf32>, %x: f32, %i: index) -> tensor<8xf32> {
  %blank = tensor.empty() : tensor<4xf32>
  %part = linalg.fill ins(%x : f32) outs(%blank : tensor<4xf32>) -> tensor<4xf32>
  %j = arith.addi %i, %i : index
  %new = tensor.insert_slice %part into %t[%j] [4] [1] : tensor<4xf32> into tensor<8xf32>
  return %new : tensor<8xf32>
}

func.func @into_a_memref(%out: memref<4xf32>, %x: f32) {
  %blank = tensor.empty() : tensor<4xf32>
  %all = linalg.fill ins(%x : f32) outs(%blank : tensor<4xf32>) -> tensor<4xf32>
  bufferization.materialize_in_destination %all in restrict writable %out : (tensor<4xf32>, memref<4xf32>) -> ()
  return
}
