// bufsat opt
// The caller repeats the select to size the scratch buffer.
func.func private @leaf(%a: memref<?xi32>, %b: memref<?xi32>, %c: i1, %x: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %m = arith.select %c, %a, %b : memref<?xi32>
  %n = memref.dim %m, %c0 : memref<?xi32>
  %t = memref.alloc(%n) : memref<?xi32>
  linalg.fill ins(%x : i32) outs(%t : memref<?xi32>)
  %c1 = arith.constant 1 : index
  %last = arith.subi %n, %c1 : index
  %v = memref.load %t[%last] : memref<?xi32>
  return %v : i32
}
func.func @main(%a: memref<?xi32>, %b: memref<?xi32>, %c: i1, %x: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c9 = arith.constant 100 : index
  %r = scf.for %i = %c0 to %c9 step %c1 iter_args(%s = %x) -> i32 {
    %v = func.call @leaf(%a, %b, %c, %s) : (memref<?xi32>, memref<?xi32>, i1, i32) -> i32
    scf.yield %v : i32
  }
  return %r : i32
}
