// bufsat opt --split-input-file
// A stored buffer stays the program's business, though its size is found to be static.
func.func @static_size(%cell: memref<memref<?xi32>>) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %like = memref.alloc(%c4) : memref<?xi32>
  %size = memref.dim %like, %c0 : memref<?xi32>
  %kept = memref.alloc(%size) : memref<?xi32>
  memref.store %kept, %cell[] : memref<memref<?xi32>>
  return
}
// -----
// So does one whose reallocation is expanded.
func.func @grown(%flag: i1, %cell: memref<memref<8xi32>>) {
  %small = memref.alloc() : memref<4xi32>
  scf.if %flag {
    %kept = memref.realloc %small : memref<4xi32> to memref<8xi32>
    memref.store %kept, %cell[] : memref<memref<8xi32>>
  }
  return
}
