// bufsat opt --optimize-allocation-liveness
func.func private @same(%x: memref<4xi32>) -> memref<4xi32> {
  return %x : memref<4xi32>
}

// Each buffer is freed after the last use of any alias: the result of a call, or a buffer that a loop carries.
func.func @aliases(%x: i32, %n: index, %out: memref<4xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %a = memref.alloc() : memref<4xi32>
  %b = memref.alloc() : memref<4xi32>
  linalg.fill ins(%x : i32) outs(%a : memref<4xi32>)
  %alias = call @same(%a) : (memref<4xi32>) -> memref<4xi32>
  memref.copy %alias, %b : memref<4xi32> to memref<4xi32>
  %last = scf.for %i = %c0 to %n step %c1 iter_args(%carried = %out) -> memref<4xi32> {
    scf.yield %b : memref<4xi32>
  }
  %y = memref.load %last[%c0] : memref<4xi32>
  %z = arith.addi %x, %y : i32
  memref.dealloc %a : memref<4xi32>
  memref.dealloc %b : memref<4xi32>
  return %z : i32
}

// A transfer and a stored memref use their buffers where no op names them, so these two are freed where they were.
func.func @unseen(%x: i32, %out: memref<4xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %sent = memref.alloc() : memref<4xi32>
  %stored = memref.alloc() : memref<4xi32>
  %tag = memref.alloca() : memref<1xi32>
  %cell = memref.alloca() : memref<memref<4xi32>>
  linalg.fill ins(%x : i32) outs(%sent : memref<4xi32>)
  linalg.fill ins(%x : i32) outs(%stored : memref<4xi32>)
  memref.store %stored, %cell[] : memref<memref<4xi32>>
  memref.dma_start %sent[%c0], %out[%c0], %c4, %tag[%c0] : memref<4xi32>, memref<4xi32>, memref<1xi32>
  memref.dma_wait %tag[%c0], %c4 : memref<1xi32>
  %loaded = memref.load %cell[] : memref<memref<4xi32>>
  %y = memref.load %loaded[%c0] : memref<4xi32>
  memref.dealloc %sent : memref<4xi32>
  memref.dealloc %stored : memref<4xi32>
  return %y : i32
}
