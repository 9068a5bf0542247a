// bufsat opt --bare-pointers --split-input-file
func.func @size(%x: tensor<4x?xf32>) {
  return
}
// -----
func.func @offset(%x: memref<4xf32, strided<[1], offset: ?>>) {
  return
}
// -----
func.func private @print(memref<*xf32>)
// -----
memref.global "private" @state : memref<4xf32> = dense<0.0>
func.func @global() -> memref<4xf32> {
  %r = memref.get_global @state : memref<4xf32>
  return %r : memref<4xf32>
}
// -----
func.func @aligned() -> memref<4xf32> {
  %r = memref.alloc() {alignment = 128} : memref<4xf32>
  return %r : memref<4xf32>
}
