// bufsat opt
// No flag is made for a result whose signature cannot pass it on.
func.func @maybe(%a: memref<4xf32>, %c: i1, %x: f32) -> memref<4xf32> {
  %r = scf.if %c -> memref<4xf32> {
    scf.yield %a : memref<4xf32>
  } else {
    %n = memref.alloc() : memref<4xf32>
    linalg.fill ins(%x : f32) outs(%n : memref<4xf32>)
    scf.yield %n : memref<4xf32>
  }
  return %r : memref<4xf32>
}
