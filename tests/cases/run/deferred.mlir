// bufsat run --entry in_time
// bufsat run --entry task_after_free
// bufsat run --entry dma_after_free
// bufsat run --entry omp_after_free
// bufsat run --entry gpu_after_free
// bufsat run --entry read_before_wait
// bufsat run --entry wrong_allocator
func.func private @sevens() -> memref<4xi32> {
  %seven = arith.constant 7 : i32
  %new = memref.alloc() : memref<4xi32>
  linalg.fill ins(%seven : i32) outs(%new : memref<4xi32>)
  return %new : memref<4xi32>
}
func.func @in_time() -> i32 {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %a = call @sevens() : () -> memref<4xi32>
  %b = memref.alloca() : memref<4xi32>
  %c = memref.alloca() : memref<4xi32>
  %tag = memref.alloca() : memref<1xi32>
  memref.dma_start %a[%c0], %b[%c0], %c4, %tag[%c0] : memref<4xi32>, memref<4xi32>, memref<1xi32>
  memref.dma_wait %tag[%c0], %c4 : memref<1xi32>
  memref.dealloc %a : memref<4xi32>
  omp.task {
    linalg.add ins(%b, %b : memref<4xi32>, memref<4xi32>) outs(%c : memref<4xi32>)
    omp.terminator
  }
  omp.taskwait
  %token, %future = async.execute -> !async.value<i32> {
    %x = memref.load %c[%c0] : memref<4xi32>
    async.yield %x : i32
  }
  %x = async.await %future : !async.value<i32>
  return %x : i32
}
func.func @task_after_free() {
  %c0 = arith.constant 0 : index
  %a = call @sevens() : () -> memref<4xi32>
  %token = async.execute {
    %x = memref.load %a[%c0] : memref<4xi32>
    async.yield
  }
  memref.dealloc %a : memref<4xi32>
  async.await %token : !async.token
  return
}
func.func @dma_after_free() {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %a = call @sevens() : () -> memref<4xi32>
  %b = memref.alloca() : memref<4xi32>
  %tag = memref.alloca() : memref<1xi32>
  memref.dma_start %a[%c0], %b[%c0], %c4, %tag[%c0] : memref<4xi32>, memref<4xi32>, memref<1xi32>
  memref.dealloc %a : memref<4xi32>
  memref.dma_wait %tag[%c0], %c4 : memref<1xi32>
  return
}
func.func @omp_after_free() {
  %c0 = arith.constant 0 : index
  %a = call @sevens() : () -> memref<4xi32>
  omp.task {
    %x = memref.load %a[%c0] : memref<4xi32>
    omp.terminator
  }
  memref.dealloc %a : memref<4xi32>
  omp.taskwait
  return
}
func.func @gpu_after_free() {
  %a = call @sevens() : () -> memref<4xi32>
  %b = memref.alloca() : memref<4xi32>
  %stream = gpu.wait async
  %copied = gpu.memcpy async [%stream] %b, %a : memref<4xi32>, memref<4xi32>
  memref.dealloc %a : memref<4xi32>
  gpu.wait [%copied]
  return
}
func.func @read_before_wait() -> i32 {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %a = call @sevens() : () -> memref<4xi32>
  %b = memref.alloca() : memref<4xi32>
  %tag = memref.alloca() : memref<1xi32>
  memref.dma_start %a[%c0], %b[%c0], %c4, %tag[%c0] : memref<4xi32>, memref<4xi32>, memref<1xi32>
  %x = memref.load %b[%c0] : memref<4xi32>
  memref.dma_wait %tag[%c0], %c4 : memref<1xi32>
  return %x : i32
}
func.func @wrong_allocator() {
  %a = gpu.alloc () : memref<4xi32>
  memref.dealloc %a : memref<4xi32>
  return
}
