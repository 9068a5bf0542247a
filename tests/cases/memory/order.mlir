// bufsat opt
// Ops move down to where they are needed, if that lowers the peak.

// One branch ends before the other starts, so both use one large buffer.
func.func @branches(%x: tensor<64x64xf32>, %v: tensor<64xf32>) -> tensor<64xf32> {
  %zero = arith.constant 0.0 : f32
  %large = tensor.empty() : tensor<64x64xf32>
  %small = tensor.empty() : tensor<64xf32>
  %zeros = linalg.fill ins(%zero : f32) outs(%small : tensor<64xf32>) -> tensor<64xf32>
  %a = linalg.exp ins(%x : tensor<64x64xf32>) outs(%large : tensor<64x64xf32>) -> tensor<64x64xf32>
  %b = linalg.tanh ins(%x : tensor<64x64xf32>) outs(%large : tensor<64x64xf32>) -> tensor<64x64xf32>
  %p = linalg.matvec ins(%a, %v : tensor<64x64xf32>, tensor<64xf32>) outs(%zeros : tensor<64xf32>) -> tensor<64xf32>
  %q = linalg.matvec ins(%b, %v : tensor<64x64xf32>, tensor<64xf32>) outs(%zeros : tensor<64xf32>) -> tensor<64xf32>
  %r = linalg.mul ins(%p, %q : tensor<64xf32>, tensor<64xf32>) outs(%small : tensor<64xf32>) -> tensor<64xf32>
  return %r : tensor<64xf32>
}

// The fill waits until %t is dead, and then takes its buffer.
func.func @early_fill(%x: tensor<64x64xf32>, %i: index) -> (tensor<64x64xf32>, f32) {
  %zero = arith.constant 0.0 : f32
  %e = tensor.empty() : tensor<64x64xf32>
  %zeros = linalg.fill ins(%zero : f32) outs(%e : tensor<64x64xf32>) -> tensor<64x64xf32>
  %t = linalg.exp ins(%x : tensor<64x64xf32>) outs(%e : tensor<64x64xf32>) -> tensor<64x64xf32>
  %s = tensor.extract %t[%i, %i] : tensor<64x64xf32>
  %r = linalg.matmul ins(%x, %x : tensor<64x64xf32>, tensor<64x64xf32>) outs(%zeros : tensor<64x64xf32>) -> tensor<64x64xf32>
  return %r, %s : tensor<64x64xf32>, f32
}

// Nothing moves: the product needs both buffers in any order.
func.func @no_gain(%x: tensor<64x64xf32>) -> tensor<64x64xf32> {
  %zero = arith.constant 0.0 : f32
  %e = tensor.empty() : tensor<64x64xf32>
  %zeros = linalg.fill ins(%zero : f32) outs(%e : tensor<64x64xf32>) -> tensor<64x64xf32>
  %t = linalg.exp ins(%x : tensor<64x64xf32>) outs(%e : tensor<64x64xf32>) -> tensor<64x64xf32>
  %r = linalg.matmul ins(%t, %x : tensor<64x64xf32>, tensor<64x64xf32>) outs(%zeros : tensor<64x64xf32>) -> tensor<64x64xf32>
  return %r : tensor<64x64xf32>
}

// The `exp` moves down only as far as the store to its source.
func.func @source_changes(%y: memref<64xf32>, %i: index) -> (memref<64xf32>, f32) {
  %x = memref.alloc() : memref<64xf32>
  linalg.abs ins(%y : memref<64xf32>) outs(%x : memref<64xf32>)
  %early = memref.alloc() : memref<64xf32>
  linalg.exp ins(%x : memref<64xf32>) outs(%early : memref<64xf32>)
  %t = memref.alloc() : memref<64xf32>
  linalg.tanh ins(%x : memref<64xf32>) outs(%t : memref<64xf32>)
  %s = memref.load %t[%i] : memref<64xf32>
  memref.dealloc %t : memref<64xf32>
  memref.store %s, %x[%i] : memref<64xf32>
  %r = memref.load %early[%i] : memref<64xf32>
  memref.dealloc %early : memref<64xf32>
  return %x, %r : memref<64xf32>, f32
}

func.func private @synchronize()

// Nothing moves past unknown code, which may be a barrier between threads.
func.func @barrier(%x: tensor<64xf32>, %i: index) -> (tensor<64xf32>, f32) {
  %e = tensor.empty() : tensor<64xf32>
  %early = linalg.exp ins(%x : tensor<64xf32>) outs(%e : tensor<64xf32>) -> tensor<64xf32>
  call @synchronize() : () -> ()
  %t = linalg.tanh ins(%x : tensor<64xf32>) outs(%e : tensor<64xf32>) -> tensor<64xf32>
  %s = tensor.extract %t[%i] : tensor<64xf32>
  return %early, %s : tensor<64xf32>, f32
}
