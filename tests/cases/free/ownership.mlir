// bufsat opt
// Only a buffer that is new on some paths carries a flag.
func.func @sometimes(%given: memref<4xf32>, %c: i1, %i: index) -> f32 {
  %m = scf.if %c -> memref<4xf32> {
    %new = memref.alloc() : memref<4xf32>
    memref.copy %given, %new : memref<4xf32> to memref<4xf32>
    %zero = arith.constant 0.0 : f32
    memref.store %zero, %new[%i] : memref<4xf32>
    scf.yield %new : memref<4xf32>
  } else {
    scf.yield %given : memref<4xf32>
  }
  %c1 = arith.constant 1 : index
  %x = memref.load %m[%c1] : memref<4xf32>
  return %x : f32
}

// Each way out frees the buffer once.
func.func @early(%x: f32, %c: i1, %i: index) -> f32 {
  %m = memref.alloc() : memref<4xf32>
  linalg.fill ins(%x : f32) outs(%m : memref<4xf32>)
  cf.cond_br %c, ^read, ^skip
^read:
  %y = memref.load %m[%i] : memref<4xf32>
  return %y : f32
^skip:
  return %x : f32
}
