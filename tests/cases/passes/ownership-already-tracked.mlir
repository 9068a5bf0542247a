// bufsat opt --buffer-deallocation-pipeline
// bufsat opt --buffer-deallocation-simplification --bufferization-lower-deallocations
// The callee has handed its result over already, so a clone of that would leak it.
func.func private @make(%first: i1) -> memref<4xi32> {
  %true = arith.constant true
  %a = memref.alloc() : memref<4xi32>
  %b = memref.alloc() : memref<4xi32>
  %either = arith.select %first, %a, %b : memref<4xi32>
  %owned = bufferization.dealloc (%a, %b : memref<4xi32>, memref<4xi32>) if (%true, %true) retain (%either : memref<4xi32>)
  return %either : memref<4xi32>
}

func.func @use(%first: i1) {
  %true = arith.constant true
  %one = call @make(%first) : (i1) -> memref<4xi32>
  %two = call @make(%first) : (i1) -> memref<4xi32>
  cf.br ^end(%one, %two : memref<4xi32>, memref<4xi32>)
^end(%x: memref<4xi32>, %y: memref<4xi32>):
  bufferization.dealloc (%x : memref<4xi32>) if (%true)
  bufferization.dealloc (%y : memref<4xi32>) if (%true)
  return
}
