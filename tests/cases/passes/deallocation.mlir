// bufsat opt -buffer-deallocation
// bufsat opt -buffer-deallocation-pipeline
// bufsat opt -buffer-deallocation-pipeline=private-function-dynamic-ownership
func.func private @either(%c: i1, %m: memref<f32>) -> memref<f32> {
  %r = scf.if %c -> memref<f32> {
    %new = memref.alloc() : memref<f32>
    memref.copy %m, %new : memref<f32> to memref<f32>
    scf.yield %new : memref<f32>
  } else {
    scf.yield %m : memref<f32>
  }
  return %r : memref<f32>
}

func.func @entry(%c: i1, %m: memref<f32>) -> f32 {
  %r = call @either(%c, %m) : (i1, memref<f32>) -> memref<f32>
  %x = memref.load %r[] : memref<f32>
  return %x : f32
}
