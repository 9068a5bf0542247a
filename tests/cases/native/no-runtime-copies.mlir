// bufsat opt --workspace --modify-public-functions
// bufsat opt --workspace --modify-public-functions --copy-op memref.copy
// A copy into rows stays one for memcpy. One into columns would call memrefCopy, and so would the program's own.
func.func @join(%a: tensor<4x4xf32>, %m: memref<4xf32, strided<[2]>>, %n: memref<4xf32>) -> (tensor<8x4xf32>, tensor<4x8xf32>) {
  %rows = tensor.concat dim(0) %a, %a : (tensor<4x4xf32>, tensor<4x4xf32>) -> tensor<8x4xf32>
  %columns = tensor.concat dim(1) %a, %a : (tensor<4x4xf32>, tensor<4x4xf32>) -> tensor<4x8xf32>
  memref.copy %m, %n : memref<4xf32, strided<[2]>> to memref<4xf32>
  return %rows, %columns : tensor<8x4xf32>, tensor<4x8xf32>
}
