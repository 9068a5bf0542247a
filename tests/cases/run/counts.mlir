// bufsat run --allow-leaks
// bufsat run --allow-leaks --format json
// 16 + 16 + 8 bytes are allocated, and the third buffer comes after the first is freed.
func.func @main() -> (i32, f64) {
  %seven = arith.constant 7 : i32
  %half = arith.constant 0.5 : f64
  %first = arith.constant 0 : index
  %a = memref.alloc() : memref<4xi32>
  %b = memref.alloc() : memref<4xi32>
  linalg.fill ins(%seven : i32) outs(%a : memref<4xi32>)
  memref.copy %a, %b : memref<4xi32> to memref<4xi32>
  memref.dealloc %a : memref<4xi32>
  %kept = memref.alloc() : memref<f64>
  memref.store %half, %kept[] : memref<f64>
  %x = memref.load %b[%first] : memref<4xi32>
  memref.dealloc %b : memref<4xi32>
  return %x, %half : i32, f64
}
