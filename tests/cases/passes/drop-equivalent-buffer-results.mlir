// bufsat opt -drop-equivalent-buffer-results
// bufsat opt --drop-equivalent-buffer-results=modify-public-functions
// bufsat opt --drop-equivalent-buffer-results --disable-rule returned-argument
func.func private @widened(%m: memref<4xf32>, %x: f32) -> (memref<?xf32>, f32) {
  %wide = memref.cast %m : memref<4xf32> to memref<?xf32>
  return %wide, %x : memref<?xf32>, f32
}

func.func @entry(%m: memref<4xf32>, %x: f32) -> memref<?xf32> {
  %r:2 = call @widened(%m, %x) : (memref<4xf32>, f32) -> (memref<?xf32>, f32)
  return %r#0 : memref<?xf32>
}
