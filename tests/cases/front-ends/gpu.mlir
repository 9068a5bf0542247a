// bufsat opt
// Nothing states this buffer's type but its allocation, and nothing frees it.
func.func @never_freed(%x: tensor<64xf32>, %n: index) -> tensor<64xf32> {
  %in = bufferization.to_buffer %x : tensor<64xf32> to memref<64xf32>
  %device = gpu.alloc () : memref<64xf32>
  %spare = gpu.alloc host_shared (%n) : memref<?xf32>
  %zero = arith.constant 0.0 : f32
  gpu.memset %spare, %zero : memref<?xf32>, f32
  gpu.memcpy %device, %in : memref<64xf32>, memref<64xf32>
  %out = memref.alloc() : memref<64xf32>
  gpu.memcpy %out, %device : memref<64xf32>, memref<64xf32>
  %r = bufferization.to_tensor %out restrict : memref<64xf32> to tensor<64xf32>
  return %r : tensor<64xf32>
}

// The launch has ended when the tensor that it read is updated, and its result is built in the caller's buffer.
func.func private @square(%x: tensor<64xf32>) -> tensor<64xf32> {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c32 = arith.constant 32 : index
  %in = bufferization.to_buffer %x read_only : tensor<64xf32> to memref<64xf32>
  %out = memref.alloc() : memref<64xf32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c2, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c32, %sy = %c1, %sz = %c1) {
    %start = arith.muli %bx, %sx : index
    %at = arith.addi %start, %tx : index
    %v = memref.load %in[%at] : memref<64xf32>
    %w = arith.mulf %v, %v : f32
    memref.store %w, %out[%at] : memref<64xf32>
    gpu.terminator
  }
  %r = bufferization.to_tensor %out restrict writable : memref<64xf32> to tensor<64xf32>
  return %r : tensor<64xf32>
}

func.func @residual(%value: f32) -> tensor<64xf32> {
  %x = tensor.splat %value : tensor<64xf32>
  %y = call @square(%x) : (tensor<64xf32>) -> tensor<64xf32>
  %r = linalg.add ins(%x, %y : tensor<64xf32>, tensor<64xf32>) outs(%x : tensor<64xf32>) -> tensor<64xf32>
  return %r : tensor<64xf32>
}

// Threads see each other's stores after a barrier, so the kernel's copy stays. The result is still not copied.
func.func @with_barrier(%shared: memref<64xf32>) -> tensor<64xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c64 = arith.constant 64 : index
  %out = memref.alloc() : memref<64xf32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c64, %sy = %c1, %sz = %c1) {
    %before = memref.alloc() : memref<64xf32>
    memref.copy %out, %before : memref<64xf32> to memref<64xf32>
    gpu.barrier
    %v = memref.load %before[%c0] : memref<64xf32>
    memref.store %v, %shared[%tx] : memref<64xf32>
    gpu.terminator
  }
  %r = bufferization.to_tensor %out restrict writable : memref<64xf32> to tensor<64xf32>
  return %r : tensor<64xf32>
}

// With a token, the copy may still read the tensor, so the fill gets another buffer.
func.func @asynchronous(%value: f32, %device: memref<64xf32>) -> tensor<64xf32> {
  %x = tensor.splat %value : tensor<64xf32>
  %in = bufferization.to_buffer %x read_only : tensor<64xf32> to memref<64xf32>
  %token = gpu.memcpy async %device, %in : memref<64xf32>, memref<64xf32>
  %zero = arith.constant 0.0 : f32
  %r = linalg.fill ins(%zero : f32) outs(%x : tensor<64xf32>) -> tensor<64xf32>
  gpu.wait [%token]
  return %r : tensor<64xf32>
}
