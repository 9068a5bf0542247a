// bufsat opt --ownership-based-buffer-deallocation --split-input-file
// Device memory is never cloned on the host. A private function returns it as it is, and a public one is refused.
func.func private @same(%x: memref<4xf32>) -> memref<4xf32> {
  return %x : memref<4xf32>
}

func.func @borrowed() {
  %device = "gpu.alloc"() <{operandSegmentSizes = array<i32: 0, 0, 0>}> : () -> memref<4xf32>
  %alias = call @same(%device) : (memref<4xf32>) -> memref<4xf32>
  "test.use"(%alias) : (memref<4xf32>) -> ()
  return
}

// -----

func.func @twice() -> (memref<4xf32>, memref<4xf32>) {
  %device = "gpu.alloc"() <{operandSegmentSizes = array<i32: 0, 0, 0>}> : () -> memref<4xf32>
  return %device, %device : memref<4xf32>, memref<4xf32>
}
