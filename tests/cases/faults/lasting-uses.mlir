// bufsat opt --split-input-file
// The address of a tensor's buffer goes to an external function, as when a C library is called.
// bufsat allocated that buffer, so it must free it, and only after the call.

func.func private @sum_at(index) -> f32

func.func @sum_of_splat(%x: f32) -> f32 {
  %values = tensor.splat %x : tensor<16xf32>
  %buffer = bufferization.to_buffer %values read_only : tensor<16xf32> to memref<16xf32>
  %address = memref.extract_aligned_pointer_as_index %buffer : memref<16xf32> -> index
  %sum = func.call @sum_at(%address) : (index) -> f32
  return %sum : f32
}
// -----
// `memref.dma_start` reads its source until the matching `memref.dma_wait`, which names only the tag.
// The source must stay allocated until the wait, and be freed after it.

func.func @upload(%x: f32, %fast: memref<16xf32, 1>, %tag: memref<1xi32>) {
  %c0 = arith.constant 0 : index
  %c16 = arith.constant 16 : index
  %source = memref.alloc() : memref<16xf32>
  linalg.fill ins(%x : f32) outs(%source : memref<16xf32>)
  memref.dma_start %source[%c0], %fast[%c0], %c16, %tag[%c0] : memref<16xf32>, memref<16xf32, 1>, memref<1xi32>
  memref.dma_wait %tag[%c0], %c16 : memref<1xi32>
  memref.dealloc %source : memref<16xf32>
  return
}
// -----
// An external function starts to send a buffer and keeps its address until a later external call waits for it.
// The program frees the buffer after that wait, and the deallocation must not move ahead of it.

func.func private @start_send(memref<16xf32>)
func.func private @wait_for_send()

func.func @send_splat(%x: f32) {
  %message = memref.alloc() : memref<16xf32>
  linalg.fill ins(%x : f32) outs(%message : memref<16xf32>)
  func.call @start_send(%message) : (memref<16xf32>) -> ()
  func.call @wait_for_send() : () -> ()
  memref.dealloc %message : memref<16xf32>
  return
}
// -----
// An external function starts a transfer from a buffer and returns a GPU token, on which the program then waits.
// The program frees the buffer after the wait, and the deallocation must not move ahead of it.

func.func private @start_upload(memref<16xf32>) -> !gpu.async.token

func.func @upload_splat(%x: f32) {
  %host = memref.alloc() : memref<16xf32>
  linalg.fill ins(%x : f32) outs(%host : memref<16xf32>)
  %uploaded = func.call @start_upload(%host) : (memref<16xf32>) -> !gpu.async.token
  gpu.wait [%uploaded]
  memref.dealloc %host : memref<16xf32>
  return
}
// -----
// An `omp.task` reads a buffer, and may run at any time up to `omp.taskwait`.
// The program frees the buffer after the wait, and the deallocation must not move ahead of it.

func.func @square_in_task(%x: f32, %out: memref<16xf32>) {
  %source = memref.alloc() : memref<16xf32>
  linalg.fill ins(%x : f32) outs(%source : memref<16xf32>)
  omp.task {
    linalg.square ins(%source : memref<16xf32>) outs(%out : memref<16xf32>)
    omp.terminator
  }
  omp.taskwait
  memref.dealloc %source : memref<16xf32>
  return
}
