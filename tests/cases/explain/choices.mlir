// bufsat explain
// bufsat explain --function @outer --pin outer:result0=borrowed
// bufsat explain --function elsewhere
// bufsat egraph --function outer
// bufsat egraph --function inner --format json

func.func private @elsewhere(index) -> index

func.func private @inner(%m: memref<?xf32>) -> memref<?xf32> {
  return %m : memref<?xf32>
}

func.func private @outer(%m: memref<4xf32>) -> memref<?xf32> {
  %cast = memref.cast %m : memref<4xf32> to memref<?xf32>
  %r = call @inner(%cast) : (memref<?xf32>) -> memref<?xf32>
  return %r : memref<?xf32>
}

func.func private @transposed(%m: memref<4x4xf32>) -> memref<4x4xf32> {
  %r = memref.alloc() : memref<4x4xf32>
  linalg.transpose ins(%m : memref<4x4xf32>) outs(%r : memref<4x4xf32>) permutation = [1, 0]
  return %r : memref<4x4xf32>
}

func.func private @sized(%i: index) -> memref<?xf32> {
  %n = call @elsewhere(%i) : (index) -> index
  %r = memref.alloc(%n) : memref<?xf32>
  return %r : memref<?xf32>
}

func.func @main(%m: memref<4xf32>, %square: memref<4x4xf32>, %i: index) -> (f32, memref<4x4xf32>, memref<?xf32>) {
  %same = call @outer(%m) : (memref<4xf32>) -> memref<?xf32>
  %x = memref.load %same[%i] : memref<?xf32>
  %turned = call @transposed(%square) : (memref<4x4xf32>) -> memref<4x4xf32>
  %sized = call @sized(%i) : (index) -> memref<?xf32>
  return %x, %turned, %sized : f32, memref<4x4xf32>, memref<?xf32>
}
