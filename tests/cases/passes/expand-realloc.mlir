// bufsat opt --expand-realloc
// bufsat opt --expand-realloc=emit-deallocs=false --ownership-based-buffer-deallocation
// The buffer grows or shrinks as the argument says, and then shrinks by its type.
func.func @resize(%extra: index, %x: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %size = arith.addi %extra, %c2 : index
  %first = memref.alloc() : memref<4xi32>
  memref.store %x, %first[%c0] : memref<4xi32>
  %second = memref.realloc %first(%size) {alignment = 16} : memref<4xi32> to memref<?xi32>
  %third = memref.realloc %second : memref<?xi32> to memref<8xi32>
  %fourth = memref.realloc %third : memref<8xi32> to memref<2xi32>
  %kept = memref.load %fourth[%c0] : memref<2xi32>
  memref.dealloc %fourth : memref<2xi32>
  return %kept : i32
}
