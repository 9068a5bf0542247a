// bufsat opt
// The program frees this buffer on one path only, and the output on both.
func.func private @eat(%a: memref<4xf32>) -> f32 {
  %c0 = arith.constant 0 : index
  %v = memref.load %a[%c0] : memref<4xf32>
  memref.dealloc %a : memref<4xf32>
  return %v : f32
}
func.func @feed(%x: f32, %c: i1) -> f32 {
  %t = memref.alloc() : memref<4xf32>
  linalg.fill ins(%x : f32) outs(%t : memref<4xf32>)
  %r = scf.if %c -> f32 {
    %v = func.call @eat(%t) : (memref<4xf32>) -> f32
    scf.yield %v : f32
  } else {
    scf.yield %x : f32
  }
  return %r : f32
}
