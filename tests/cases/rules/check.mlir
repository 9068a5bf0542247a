// bufsat rules check tests/cases/rules/unsound.rules --programs 12 --sample
// bufsat rules check tests/cases/rules/idle.rules --programs 1 --sample
// bufsat rules check tests/cases/rules/unbound.rules --sample

func.func private @half() -> memref<?xf32> {
  %c2 = arith.constant 2 : index
  %c7 = arith.constant 7 : index
  %one = arith.constant 1.0 : f32
  %n = index.ceildivs %c7, %c2
  %r = memref.alloc(%n) : memref<?xf32>
  linalg.fill ins(%one : f32) outs(%r : memref<?xf32>)
  return %r : memref<?xf32>
}

func.func @main() -> memref<?xf32> {
  %r = call @half() : () -> memref<?xf32>
  return %r : memref<?xf32>
}
