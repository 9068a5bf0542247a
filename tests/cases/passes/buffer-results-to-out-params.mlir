// bufsat opt -buffer-results-to-out-params
// bufsat opt -buffer-results-to-out-params="hoist-static-allocs hoist-dynamic-allocs add-result-attr"
// bufsat opt -buffer-results-to-out-params --mlir-version 19
func.func private @external() -> memref<2xf32>

func.func private @make(%n: index, %size: memref<index>) -> (memref<4xf32>, memref<?xf32>, memref<?xf32>) {
  %static = memref.alloc() {alignment = 128} : memref<4xf32>
  %computed = memref.alloc(%n) : memref<?xf32>
  %read = memref.load %size[] : memref<index>
  %unknown = memref.alloc(%read) : memref<?xf32>
  return %static, %computed, %unknown : memref<4xf32>, memref<?xf32>, memref<?xf32>
}

func.func @entry(%n: index, %size: memref<index>) -> memref<4xf32> {
  %r:3 = call @make(%n, %size) : (index, memref<index>) -> (memref<4xf32>, memref<?xf32>, memref<?xf32>)
  return %r#0 : memref<4xf32>
}
