// bufsat opt --pin f:result0=out-param
// No single cast leads from the out-param to the allocation, so it must not be cast to that.
func.func private @f(%x: i32) -> memref<4xi32> {
  %e = memref.alloc() : memref<8xi32>
  linalg.fill ins(%x : i32) outs(%e : memref<8xi32>)
  %d = memref.cast %e : memref<8xi32> to memref<?xi32>
  %s = memref.cast %d : memref<?xi32> to memref<4xi32>
  return %s : memref<4xi32>
}
func.func @main(%n: index, %x: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    %t = func.call @f(%x) : (i32) -> memref<4xi32>
    %v = memref.load %t[%c0] : memref<4xi32>
    vector.print %v : i32
  }
  return
}
