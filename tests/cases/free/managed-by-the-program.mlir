// bufsat opt
// A buffer that `bufferization.dealloc` may free gets no second deallocation.
func.func @conditional(%x: f32, %c: i1) -> f32 {
  %c0 = arith.constant 0 : index
  %true = arith.constant true
  %a = memref.alloc() : memref<4xf32>
  %b = memref.alloc() : memref<4xf32>
  linalg.fill ins(%x : f32) outs(%a : memref<4xf32>)
  linalg.fill ins(%x : f32) outs(%b : memref<4xf32>)
  %kept = arith.select %c, %a, %b : memref<4xf32>
  %owned = bufferization.dealloc (%a, %b : memref<4xf32>, memref<4xf32>) if (%true, %true) retain (%kept : memref<4xf32>)
  %v = memref.load %kept[%c0] : memref<4xf32>
  bufferization.dealloc (%kept : memref<4xf32>) if (%owned)
  return %v : f32
}

// The transfer may go on until its token is awaited, so the deallocation stays after that.
func.func @transfer(%to: memref<4xf32>, %x: f32) {
  %a = memref.alloc() : memref<4xf32>
  linalg.fill ins(%x : f32) outs(%a : memref<4xf32>)
  %token = "dma.start"(%a, %to) : (memref<4xf32>, memref<4xf32>) -> !dma.token
  "dma.wait"(%token) : (!dma.token) -> ()
  memref.dealloc %a : memref<4xf32>
  return
}
