// bufsat opt
func.func @aligned(%data: memref<64xi32>) {
  %aligned = memref.assume_alignment %data, 64 : memref<64xi32>
  %x = bufferization.to_tensor %aligned restrict writable : memref<64xi32> to tensor<64xi32>
  %r = linalg.mul ins(%x, %x : tensor<64xi32>, tensor<64xi32>) outs(%x : tensor<64xi32>) -> tensor<64xi32>
  bufferization.materialize_in_destination %r in writable %data : (tensor<64xi32>, memref<64xi32>) -> ()
  return
}

func.func @other_space(%data: memref<64xi32, 1>) {
  %plain = memref.memory_space_cast %data : memref<64xi32, 1> to memref<64xi32>
  %x = bufferization.to_tensor %plain restrict writable : memref<64xi32> to tensor<64xi32>
  %r = linalg.mul ins(%x, %x : tensor<64xi32>, tensor<64xi32>) outs(%x : tensor<64xi32>) -> tensor<64xi32>
  bufferization.materialize_in_destination %r in writable %data : (tensor<64xi32>, memref<64xi32, 1>) -> ()
  return
}

func.func @filled_and_returned(%v: i32) -> tensor<64xi32> {
  %m = memref.alloc() {alignment = 64} : memref<64xi32>
  %aligned = memref.assume_alignment %m, 64 : memref<64xi32>
  linalg.fill ins(%v : i32) outs(%aligned : memref<64xi32>)
  %x = bufferization.to_tensor %aligned restrict : memref<64xi32> to tensor<64xi32>
  %r = linalg.mul ins(%x, %x : tensor<64xi32>, tensor<64xi32>) outs(%x : tensor<64xi32>) -> tensor<64xi32>
  return %r : tensor<64xi32>
}

// The memref is still in use, so the product needs a buffer of its own.
func.func @read_afterwards(%v: i32, %i: index) -> (tensor<64xi32>, i32) {
  %m = memref.alloc() {alignment = 64} : memref<64xi32>
  %aligned = memref.assume_alignment %m, 64 : memref<64xi32>
  linalg.fill ins(%v : i32) outs(%aligned : memref<64xi32>)
  %x = bufferization.to_tensor %aligned restrict : memref<64xi32> to tensor<64xi32>
  %r = linalg.mul ins(%x, %x : tensor<64xi32>, tensor<64xi32>) outs(%x : tensor<64xi32>) -> tensor<64xi32>
  %old = memref.load %m[%i] : memref<64xi32>
  return %r, %old : tensor<64xi32>, i32
}
