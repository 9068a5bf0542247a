// bufsat opt
// The deallocation is under an ownership flag, so it never frees the parameter, and the indirect call may pass any buffer.
func.func private @step(%start: memref<4xi32>, %trips: index) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %false = arith.constant false
  %true = arith.constant true
  %last, %owns_last = scf.for %i = %c0 to %trips step %c1 iter_args(%old = %start, %owned = %false) -> (memref<4xi32>, i1) {
    %step = func.constant @step : (memref<4xi32>, index) -> i32
    %x = func.call_indirect %step(%old, %i) : (memref<4xi32>, index) -> i32
    %new = memref.alloc() : memref<4xi32>
    linalg.fill ins(%x : i32) outs(%new : memref<4xi32>)
    scf.if %owned {
      memref.dealloc %old : memref<4xi32>
    }
    scf.yield %new, %true : memref<4xi32>, i1
  }
  %x = memref.load %last[%c0] : memref<4xi32>
  scf.if %owns_last {
    memref.dealloc %last : memref<4xi32>
  }
  return %x : i32
}
func.func @main(%start: memref<4xi32>) -> i32 {
  %c3 = arith.constant 3 : index
  %x = call @step(%start, %c3) : (memref<4xi32>, index) -> i32
  return %x : i32
}
