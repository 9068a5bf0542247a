// bufsat opt --pin pair:result0=flagged,result1=plain --pin make:body=wrapper --pin make_worker:result0=plain
// Of two results that may be one buffer, only one has a flag. The input frees the result of a function that gets a worker.

func.func private @keep(memref<?xi32>)

func.func private @pair(%m: memref<8xi32>, %same: i1) -> (memref<8xi32>, memref<8xi32>) {
  %new = memref.alloc() : memref<8xi32>
  memref.copy %m, %new : memref<8xi32> to memref<8xi32>
  %either = arith.select %same, %new, %m : memref<8xi32>
  return %either, %new : memref<8xi32>, memref<8xi32>
}

func.func @make(%n: index, %x: i32) -> memref<?xi32> {
  %new = memref.alloc(%n) : memref<?xi32>
  linalg.fill ins(%x : i32) outs(%new : memref<?xi32>)
  return %new : memref<?xi32>
}

func.func @main(%m: memref<8xi32>, %same: i1, %n: index, %i: index) -> i32 {
  %pair:2 = func.call @pair(%m, %same) : (memref<8xi32>, i1) -> (memref<8xi32>, memref<8xi32>)
  %a = memref.load %pair#0[%i] : memref<8xi32>
  %b = memref.load %pair#1[%i] : memref<8xi32>
  %sum = arith.addi %a, %b : i32
  %made = func.call @make(%n, %sum) : (index, i32) -> memref<?xi32>
  func.call @keep(%made) : (memref<?xi32>) -> ()
  memref.dealloc %made : memref<?xi32>
  return %sum : i32
}
