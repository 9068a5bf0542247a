// bufsat rules check tests/cases/rules/unsound.rules --programs 12 --sample
// bufsat rules check tests/cases/rules/subtle.rules --sample
// bufsat rules check tests/cases/rules/wrong-code.rules --sample
// bufsat rules check tests/cases/rules/sampled.rules --sample
// bufsat rules check tests/cases/rules/idle.rules --programs 1 --sample
// bufsat rules check tests/cases/rules/unbound.rules --sample

func.func private @half(%n: index) -> index {
  %c2 = arith.constant 2 : index
  %half = index.ceildivs %n, %c2
  return %half : index
}

func.func private @ones() -> memref<?xf32> {
  %c7 = arith.constant 7 : index
  %one = arith.constant 1.0 : f32
  %n = call @half(%c7) : (index) -> index
  %r = memref.alloc(%n) : memref<?xf32>
  linalg.fill ins(%one : f32) outs(%r : memref<?xf32>)
  return %r : memref<?xf32>
}

func.func @main() -> memref<?xf32> {
  %r = call @ones() : () -> memref<?xf32>
  return %r : memref<?xf32>
}
