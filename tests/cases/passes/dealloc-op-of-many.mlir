// bufsat opt --bufferization-lower-deallocations
// So many pairs are compared in loops over a table. Each allocation is still freed once, and the retained ones later.
!m = memref<i8>
func.func @many(%first: i1) -> (i1, i1, i1, i1, i1) {
  %true = arith.constant true
  %a = memref.alloc() : !m
  %b = memref.alloc() : !m
  %c = memref.alloc() : !m
  %stack = memref.alloca() : !m
  %ab = arith.select %first, %a, %b : !m
  %owned:5 = bufferization.dealloc (%ab, %a, %b, %c, %c : !m, !m, !m, !m, !m) if (%first, %true, %true, %first, %true)
      retain (%stack, %ab, %stack, %ab, %stack : !m, !m, !m, !m, !m)
  bufferization.dealloc (%ab : !m) if (%owned#1)
  return %owned#0, %owned#1, %owned#2, %owned#3, %owned#4 : i1, i1, i1, i1, i1
}
