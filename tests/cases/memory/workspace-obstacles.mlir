// bufsat opt --workspace --modify-public-functions --deny-warnings
// Each allocation that stays has a warning with the reason.
func.func private @keep(memref<4xf32>)
func.func @hidden() {
  %a = memref.alloc() : memref<4xf32>
  call @keep(%a) : (memref<4xf32>) -> ()
  return
}
func.func @open(%sizes: memref<1xindex>, %x: f32, %i: index) -> f32 {
  %c0 = arith.constant 0 : index
  %n = memref.load %sizes[%c0] : memref<1xindex>
  %a = memref.alloc(%n) : memref<?xf32>
  linalg.fill ins(%x : f32) outs(%a : memref<?xf32>)
  %v = memref.load %a[%i] : memref<?xf32>
  return %v : f32
}
func.func @guarded(%flags: memref<1xi1>, %out: memref<1xf32>, %x: f32, %n: index, %i: index) {
  %c0 = arith.constant 0 : index
  %flag = memref.load %flags[%c0] : memref<1xi1>
  scf.if %flag {
    %a = memref.alloc(%n) : memref<?xf32>
    linalg.fill ins(%x : f32) outs(%a : memref<?xf32>)
    %v = memref.load %a[%i] : memref<?xf32>
    memref.store %v, %out[%c0] : memref<1xf32>
  }
  return
}
func.func @parallel(%out: memref<4x64xf32>) {
  scf.forall (%i) in (4) {
    %row = memref.subview %out[%i, 0] [1, 64] [1, 1] : memref<4x64xf32> to memref<64xf32, strided<[1], offset: ?>>
    %a = memref.alloc() : memref<64xf32>
    linalg.exp ins(%row : memref<64xf32, strided<[1], offset: ?>>) outs(%a : memref<64xf32>)
    linalg.add ins(%row, %a : memref<64xf32, strided<[1], offset: ?>>, memref<64xf32>) outs(%row : memref<64xf32, strided<[1], offset: ?>>)
  }
  return
}
// The loop may keep a buffer while it makes any number of others.
func.func @carried(%start: memref<?xf32>, %flags: memref<4xi1>, %x: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %best = scf.for %i = %c1 to %c4 step %c1 iter_args(%old = %start) -> memref<?xf32> {
    %new = memref.alloc(%i) : memref<?xf32>
    linalg.fill ins(%x : f32) outs(%new : memref<?xf32>)
    %flag = memref.load %flags[%i] : memref<4xi1>
    %kept = arith.select %flag, %new, %old : memref<?xf32>
    scf.yield %kept : memref<?xf32>
  }
  %v = memref.load %best[%c0] : memref<?xf32>
  return %v : f32
}
