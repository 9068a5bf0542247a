// bufsat opt --buffer-deallocation-simplification
// bufsat opt --bufferization-lower-deallocations

// Distinct allocations need no comparison. One that is retained through a view is not freed.
func.func @distinct(%given: memref<4xi32>, %x: i32) -> i1 {
  %true = arith.constant true
  %false = arith.constant false
  %a = memref.alloc() : memref<4xi32>
  %b = memref.alloc() : memref<4xi32>
  %view = memref.cast %b : memref<4xi32> to memref<?xi32>
  %owned:2 = bufferization.dealloc (%a, %b, %given : memref<4xi32>, memref<4xi32>, memref<4xi32>)
      if (%true, %true, %false) retain (%view, %given : memref<?xi32>, memref<4xi32>)
  linalg.fill ins(%x : i32) outs(%view : memref<?xi32>)
  bufferization.dealloc (%view : memref<?xi32>) if (%owned#0)
  return %owned#1 : i1
}

// A select may be either buffer before it, but not the one after it. A buffer that is listed twice is freed once.
func.func @tangled(%first: i1) -> i1 {
  %true = arith.constant true
  %a = memref.alloc() : memref<4xi32>
  %b = memref.alloc() : memref<4xi32>
  %either = arith.select %first, %a, %b : memref<4xi32>
  %later = memref.alloc() : memref<4xi32>
  %owned = bufferization.dealloc (%a, %b, %later, %later : memref<4xi32>, memref<4xi32>, memref<4xi32>, memref<4xi32>)
      if (%true, %true, %first, %true) retain (%either : memref<4xi32>)
  bufferization.dealloc (%either : memref<4xi32>) if (%owned)
  return %owned : i1
}
