// bufsat opt --rules examples/foreign-op.rules
// bufsat opt
// bufsat rules check examples/foreign-op.rules --programs 1 --sample

func.func private @warm(%m: memref<64xf32>) -> memref<64xf32> {
  %same = "acme.prefetch"(%m) : (memref<64xf32>) -> memref<64xf32>
  return %same : memref<64xf32>
}

func.func @main(%m: memref<64xf32>, %i: index) -> f32 {
  %warm = call @warm(%m) : (memref<64xf32>) -> memref<64xf32>
  %x = memref.load %warm[%i] : memref<64xf32>
  return %x : f32
}
