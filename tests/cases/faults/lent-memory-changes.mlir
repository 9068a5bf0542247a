// bufsat opt --split-input-file
// A tensor keeps its contents when its memref is freed, restored from another tensor, or a global that is stored to.

func.func @f(%x: memref<4xf32>) -> tensor<4xf32> {
  %t = gpu.alloc() : memref<4xf32>
  gpu.memcpy %t, %x : memref<4xf32>, memref<4xf32>
  %r = bufferization.to_tensor %t restrict : memref<4xf32> to tensor<4xf32>
  gpu.dealloc %t : memref<4xf32>
  return %r : tensor<4xf32>
}

// -----

func.func @main() -> f32 {
  %c0 = arith.constant 0 : index
  %f1 = arith.constant 1.0 : f32
  %m = memref.alloc() {bufferization.manual_deallocation} : memref<4xf32>
  linalg.fill ins(%f1 : f32) outs(%m : memref<4xf32>)
  %t = bufferization.to_tensor %m : memref<4xf32> to tensor<4xf32>
  memref.dealloc %m {bufferization.manual_deallocation} : memref<4xf32>
  %v = tensor.extract %t[%c0] : tensor<4xf32>
  return %v : f32
}

// -----

func.func @f(%m: memref<4xf32>) -> f32 {
  %c0 = arith.constant 0 : index
  %f9 = arith.constant 9.0 : f32
  %old = bufferization.to_tensor %m : memref<4xf32> to tensor<4xf32>
  memref.store %f9, %m[%c0] : memref<4xf32>
  %new = bufferization.to_tensor %m : memref<4xf32> to tensor<4xf32>
  bufferization.materialize_in_destination %old in writable %m : (tensor<4xf32>, memref<4xf32>) -> ()
  %v = tensor.extract %new[%c0] : tensor<4xf32>
  return %v : f32
}

// -----

ml_program.global private mutable @g(dense<[1.,2.,3.,4.]> : tensor<4xf32>) : tensor<4xf32>
ml_program.global private mutable @h(dense<[10.,20.,30.,40.]> : tensor<4xf32>) : tensor<4xf32>
func.func @main() -> f32 {
  %c0 = arith.constant 0 : index
  %f9 = arith.constant 9.0 : f32
  %l = ml_program.global_load @g : tensor<4xf32>
  %b = bufferization.to_buffer %l : tensor<4xf32> to memref<4xf32>
  %k = tensor.splat %f9 : tensor<4xf32>
  ml_program.global_store @g = %k : tensor<4xf32>
  %v = memref.load %b[%c0] : memref<4xf32>
  return %v : f32
}
