// bufsat opt --verify -o /dev/null
// bufsat opt --verify -o /dev/null --workspace --modify-public-functions --cost speed
// bufsat opt --verify -o /dev/null --extractor random:1
// bufsat opt --verify -o /dev/null --extractor random:2
func.func @touched_before_the_copy(%x: i32, %i: index, %target: memref<64xi32>) -> i32 {
  %staged = memref.alloc() : memref<64xi32>
  linalg.fill ins(%x : i32) outs(%staged : memref<64xi32>)
  %old = memref.load %target[%i] : memref<64xi32>
  memref.store %old, %staged[%i] : memref<64xi32>
  memref.copy %staged, %target : memref<64xi32> to memref<64xi32>
  return %old : i32
}
// The caller may pass one matrix twice.
func.func @aliases_an_input(%input: memref<8x8xi32>, %target: memref<8x8xi32>) {
  %staged = memref.alloc() : memref<8x8xi32>
  linalg.transpose ins(%input : memref<8x8xi32>) outs(%staged : memref<8x8xi32>) permutation = [1, 0]
  memref.copy %staged, %target : memref<8x8xi32> to memref<8x8xi32>
  return
}
