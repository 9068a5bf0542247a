// bufsat opt --no-default-rules
// bufsat opt --no-default-rules --buffer-results-to-out-params --buffer-deallocation
// Without a rule, a result gains neither an out-param nor a flag.
func.func private @pick(%m: memref<8xf32>, %c: i1) -> memref<8xf32> {
  %r = scf.if %c -> memref<8xf32> {
    scf.yield %m : memref<8xf32>
  } else {
    %new = memref.alloc() : memref<8xf32>
    memref.copy %m, %new : memref<8xf32> to memref<8xf32>
    scf.yield %new : memref<8xf32>
  }
  return %r : memref<8xf32>
}

func.func @main(%m: memref<8xf32>, %c: i1, %i: index) -> f32 {
  %r = call @pick(%m, %c) : (memref<8xf32>, i1) -> memref<8xf32>
  %x = memref.load %r[%i] : memref<8xf32>
  return %x : f32
}
