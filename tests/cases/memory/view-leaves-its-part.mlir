// bufsat run
// The bytes are in the arena, but belong to the next part.
func.func @main() {
  %c64 = arith.constant 64 : index
  %arena = memref.alloc() : memref<256xi8>
  %part = memref.view %arena[%c64][] : memref<256xi8> to memref<16xf32>
  %more = memref.reinterpret_cast %part to offset: [0], sizes: [17], strides: [1] : memref<16xf32> to memref<17xf32>
  memref.dealloc %arena : memref<256xi8>
  return
}
