// bufsat opt
// Whether the result is new depends on the path, and the signature cannot gain a flag.
func.func private @maybe(%m: memref<4xf32>, %c: i1) -> memref<4xf32> {
  cf.cond_br %c, ^exit(%m : memref<4xf32>), ^make
^make:
  %new = memref.alloc() : memref<4xf32>
  memref.copy %m, %new : memref<4xf32> to memref<4xf32>
  cf.br ^exit(%new : memref<4xf32>)
^exit(%r: memref<4xf32>):
  return %r : memref<4xf32>
}

func.func @caller(%m: memref<4xf32>) {
  %true = arith.constant true
  %f = constant @maybe : (memref<4xf32>, i1) -> memref<4xf32>
  %r = call_indirect %f(%m, %true) : (memref<4xf32>, i1) -> memref<4xf32>
  return
}
