// bufsat opt --verify -o /dev/null
// bufsat opt --verify -o /dev/null --workspace --modify-public-functions --cost speed
// bufsat opt --verify -o /dev/null --extractor random:1
// bufsat opt --verify -o /dev/null --extractor random:2
// One caller passes a whole buffer and one a strided slice, which the reshape cannot take as it is.
func.func private @flattened(%t: tensor<2x4xi32>) -> i32 {
  %flat = tensor.collapse_shape %t [[0, 1]] : tensor<2x4xi32> into tensor<8xi32>
  %five = arith.constant 5 : index
  %x = tensor.extract %flat[%five] : tensor<8xi32>
  return %x : i32
}
func.func @layouts(%whole: tensor<2x4xi32>, %large: tensor<4x8xi32>) -> (i32, i32) {
  %part = tensor.extract_slice %large[1, 1] [2, 4] [1, 1] : tensor<4x8xi32> to tensor<2x4xi32>
  %x = call @flattened(%whole) : (tensor<2x4xi32>) -> i32
  %y = call @flattened(%part) : (tensor<2x4xi32>) -> i32
  return %x, %y : i32, i32
}
// The casts from 4 to ? to 8 never both run, and as one cast they would not verify.
func.func private @forget(%m: memref<4xi32>) -> memref<?xi32> {
  %any = memref.cast %m : memref<4xi32> to memref<?xi32>
  return %any : memref<?xi32>
}
func.func @sizes(%m: memref<4xi32>, %x: i32) {
  %zero = arith.constant 0 : index
  %eight = arith.constant 8 : index
  %any = call @forget(%m) : (memref<4xi32>) -> memref<?xi32>
  %size = memref.dim %any, %zero : memref<?xi32>
  %is_eight = arith.cmpi eq, %size, %eight : index
  scf.if %is_eight {
    %long = memref.cast %any : memref<?xi32> to memref<8xi32>
    linalg.fill ins(%x : i32) outs(%long : memref<8xi32>)
  }
  return
}
