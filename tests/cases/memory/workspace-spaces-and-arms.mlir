// bufsat opt --workspace --modify-public-functions
// Each memory space has its own workspace.
func.func @spaces(%x: f32, %i: index) -> f32 {
  %a = memref.alloc() : memref<64xf32>
  %b = memref.alloc() : memref<64xf32, 1>
  %c = memref.alloc() : memref<128xf32, 1>
  linalg.fill ins(%x : f32) outs(%a : memref<64xf32>)
  linalg.exp ins(%a : memref<64xf32>) outs(%b : memref<64xf32, 1>)
  linalg.fill ins(%x : f32) outs(%c : memref<128xf32, 1>)
  %p = memref.load %b[%i] : memref<64xf32, 1>
  memref.store %p, %c[%i] : memref<128xf32, 1>
  %j = arith.addi %i, %i : index
  %q = memref.load %c[%j] : memref<128xf32, 1>
  return %q : f32
}
// Only one arm runs, so their results have the same bytes.
func.func @arms(%flag: i1, %x: f32, %i: index) -> f32 {
  %r = scf.if %flag -> memref<?xf32> {
    %a = memref.alloc() : memref<64xf32>
    linalg.fill ins(%x : f32) outs(%a : memref<64xf32>)
    %cast = memref.cast %a : memref<64xf32> to memref<?xf32>
    scf.yield %cast : memref<?xf32>
  } else {
    %b = memref.alloc() : memref<128xf32>
    %y = arith.negf %x : f32
    linalg.fill ins(%y : f32) outs(%b : memref<128xf32>)
    %cast = memref.cast %b : memref<128xf32> to memref<?xf32>
    scf.yield %cast : memref<?xf32>
  }
  %v = memref.load %r[%i] : memref<?xf32>
  return %v : f32
}
