// bufsat opt -buffer-results-to-out-params=hoist-static-allocs --print lossless
func.func private @one_each(%c: i1, %x: f32) -> memref<f32> {
  %early = memref.alloc() : memref<f32>
  memref.store %x, %early[] : memref<f32>
  cf.cond_br %c, ^same, ^negated
^same:
  return %early : memref<f32>
^negated:
  %late = memref.alloc() : memref<f32>
  %minus = arith.negf %x : f32
  memref.store %minus, %late[] : memref<f32>
  %old = memref.load %early[] : memref<f32>
  memref.store %old, %late[] : memref<f32>
  return %late : memref<f32>
}

func.func @entry(%c: i1, %x: f32) -> f32 {
  %r = call @one_each(%c, %x) : (i1, f32) -> memref<f32>
  %y = memref.load %r[] : memref<f32>
  return %y : f32
}
