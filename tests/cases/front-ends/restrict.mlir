// bufsat opt
func.func @built_in_place(%a: memref<64xi32>, %c: memref<64xi32>) {
  %x = bufferization.to_tensor %a restrict : memref<64xi32> to tensor<64xi32>
  %e = tensor.empty() : tensor<64xi32>
  %r = linalg.mul ins(%x, %x : tensor<64xi32>, tensor<64xi32>) outs(%e : tensor<64xi32>) -> tensor<64xi32>
  bufferization.materialize_in_destination %r in restrict writable %c : (tensor<64xi32>, memref<64xi32>) -> ()
  return
}

func.func @aligned_in_other_space(%a: memref<64xi32>, %given: memref<64xi32, 1>) {
  %c = memref.assume_alignment %given, 4 : memref<64xi32, 1>
  %x = bufferization.to_tensor %a restrict : memref<64xi32> to tensor<64xi32>
  %e = tensor.empty() : tensor<64xi32>
  %r = linalg.mul ins(%x, %x : tensor<64xi32>, tensor<64xi32>) outs(%e : tensor<64xi32>) -> tensor<64xi32>
  bufferization.materialize_in_destination %r in restrict writable %c : (tensor<64xi32>, memref<64xi32, 1>) -> ()
  return
}

// Each of the rest keeps its copy. Here the two memrefs may overlap.
func.func @not_promised(%a: memref<64xi32>, %c: memref<64xi32>) {
  %x = bufferization.to_tensor %a restrict : memref<64xi32> to tensor<64xi32>
  %e = tensor.empty() : tensor<64xi32>
  %r = linalg.mul ins(%x, %x : tensor<64xi32>, tensor<64xi32>) outs(%e : tensor<64xi32>) -> tensor<64xi32>
  bufferization.materialize_in_destination %r in writable %c : (tensor<64xi32>, memref<64xi32>) -> ()
  return
}

func.func @read_meanwhile(%a: memref<64xi32>, %c: memref<64xi32>, %i: index) -> i32 {
  %x = bufferization.to_tensor %a restrict : memref<64xi32> to tensor<64xi32>
  %e = tensor.empty() : tensor<64xi32>
  %r = linalg.mul ins(%x, %x : tensor<64xi32>, tensor<64xi32>) outs(%e : tensor<64xi32>) -> tensor<64xi32>
  %old = memref.load %c[%i] : memref<64xi32>
  bufferization.materialize_in_destination %r in restrict writable %c : (tensor<64xi32>, memref<64xi32>) -> ()
  return %old : i32
}

func.func @updated_afterwards(%a: memref<64xi32>, %c: memref<64xi32>, %i: index, %v: i32) -> tensor<64xi32> {
  %x = bufferization.to_tensor %a restrict : memref<64xi32> to tensor<64xi32>
  %e = tensor.empty() : tensor<64xi32>
  %r = linalg.mul ins(%x, %x : tensor<64xi32>, tensor<64xi32>) outs(%e : tensor<64xi32>) -> tensor<64xi32>
  bufferization.materialize_in_destination %r in restrict writable %c : (tensor<64xi32>, memref<64xi32>) -> ()
  %s = tensor.insert %v into %r[%i] : tensor<64xi32>
  return %s : tensor<64xi32>
}

// The promise is not kept, but plainly so.
func.func @also_the_source(%c: memref<8x8xi32>) {
  %x = bufferization.to_tensor %c restrict : memref<8x8xi32> to tensor<8x8xi32>
  %e = tensor.empty() : tensor<8x8xi32>
  %r = linalg.transpose ins(%x : tensor<8x8xi32>) outs(%e : tensor<8x8xi32>) permutation = [1, 0]
  bufferization.materialize_in_destination %r in restrict writable %c : (tensor<8x8xi32>, memref<8x8xi32>) -> ()
  return
}
