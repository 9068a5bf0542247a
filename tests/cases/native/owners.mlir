// bufsat opt --c-header - -o /dev/null
// Each returned buffer says what to free: all of a new one, nothing of an argument, and a shared one once.
func.func @doubled(%x: tensor<?x2xi32>) -> (tensor<?x2xi32>, i1, f64) {
  %r = arith.addi %x, %x : tensor<?x2xi32>
  %yes = arith.constant true
  %half = arith.constant 0.5 : f64
  return %r, %yes, %half : tensor<?x2xi32>, i1, f64
}
func.func @column(%m: memref<4x?xf32, strided<[?, 1], offset: ?>>, %j: index) -> memref<4xf32, strided<[?], offset: ?>> {
  %r = memref.subview %m[0, %j] [4, 1] [1, 1] : memref<4x?xf32, strided<[?, 1], offset: ?>> to memref<4xf32, strided<[?], offset: ?>>
  return %r : memref<4xf32, strided<[?], offset: ?>>
}
func.func @either(%keep: i1, %x: memref<2xf32>) -> memref<2xf32> {
  %r = scf.if %keep -> memref<2xf32> {
    scf.yield %x : memref<2xf32>
  } else {
    %new = memref.alloc() : memref<2xf32>
    memref.copy %x, %new : memref<2xf32> to memref<2xf32>
    scf.yield %new : memref<2xf32>
  }
  return %r : memref<2xf32>
}
func.func @twice(%x: f32) -> (memref<f32>, memref<f32>) {
  %new = memref.alloc() : memref<f32>
  memref.store %x, %new[] : memref<f32>
  return %new, %new : memref<f32>, memref<f32>
}
func.func private @first(%x: memref<8xf16>) -> f32 {
  %c0 = arith.constant 0 : index
  %aligned = memref.assume_alignment %x, 32 : memref<8xf16>
  %half = memref.load %aligned[%c0] : memref<8xf16>
  %r = arith.extf %half : f16 to f32
  return %r : f32
}
// What a callee assumes is asked of the caller.
func.func @aligned(%x: memref<8xf16>) -> f32 {
  %r = call @first(%x) : (memref<8xf16>) -> f32
  return %r : f32
}
func.func @unranked(%x: memref<*xf32>) {
  return
}
