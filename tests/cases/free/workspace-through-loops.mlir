// bufsat opt --workspace
// Views of a workspace swap in two loops. The workspace is freed once, after the last use of any.
func.func @main(%x: f32, %n: index) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %a = memref.alloc() : memref<4xf32>
  %b = memref.alloc() : memref<4xf32>
  linalg.fill ins(%x : f32) outs(%a : memref<4xf32>)
  %end:2 = scf.for %i = %c0 to %n step %c1 iter_args(%p = %a, %q = %b) -> (memref<4xf32>, memref<4xf32>) {
    %inner:2 = scf.for %j = %c0 to %i step %c1 iter_args(%s = %p, %t = %q) -> (memref<4xf32>, memref<4xf32>) {
      linalg.negf ins(%s : memref<4xf32>) outs(%t : memref<4xf32>)
      scf.yield %t, %s : memref<4xf32>, memref<4xf32>
    }
    scf.yield %inner#0, %inner#1 : memref<4xf32>, memref<4xf32>
  }
  %r = memref.load %end#0[%c1] : memref<4xf32>
  return %r : f32
}
