// bufsat opt
// Readers take the source of a fill, broadcast or transpose in the place of its result.
#id = affine_map<(i, j) -> (i, j)>
#swap = affine_map<(i, j) -> (j, i)>
#row = affine_map<(i, j) -> (i)>

func.func @linear(%x: tensor<4x8xf32>, %w: tensor<6x8xf32>, %y: tensor<4x6xf32>) -> tensor<4x6xf32> {
  %e = tensor.empty() : tensor<8x6xf32>
  %t = linalg.transpose ins(%w : tensor<6x8xf32>) outs(%e : tensor<8x6xf32>) permutation = [1, 0]
  %r = linalg.matmul ins(%x, %t : tensor<4x8xf32>, tensor<8x6xf32>) outs(%y : tensor<4x6xf32>) -> tensor<4x6xf32>
  return %r : tensor<4x6xf32>
}

func.func @reshaped(%q: tensor<2x4x8xf32>, %k: tensor<1x6x2x8xf32>, %y: tensor<2x4x6xf32>) -> tensor<2x4x6xf32> {
  %e = tensor.empty() : tensor<1x2x8x6xf32>
  %t = linalg.transpose ins(%k : tensor<1x6x2x8xf32>) outs(%e : tensor<1x2x8x6xf32>) permutation = [0, 2, 3, 1]
  %c = tensor.collapse_shape %t [[0, 1], [2], [3]] : tensor<1x2x8x6xf32> into tensor<2x8x6xf32>
  %r = linalg.batch_matmul ins(%q, %c : tensor<2x4x8xf32>, tensor<2x8x6xf32>) outs(%y : tensor<2x4x6xf32>) -> tensor<2x4x6xf32>
  return %r : tensor<2x4x6xf32>
}

func.func @bias(%x: tensor<4x8xf32>, %b: tensor<8xf32>) -> tensor<4x8xf32> {
  %e = tensor.empty() : tensor<4x8xf32>
  %wide = linalg.broadcast ins(%b : tensor<8xf32>) outs(%e : tensor<4x8xf32>) dimensions = [0]
  %r = linalg.map { arith.addf } ins(%x, %wide : tensor<4x8xf32>, tensor<4x8xf32>) outs(%e : tensor<4x8xf32>)
  return %r : tensor<4x8xf32>
}

func.func @there_and_back(%x: tensor<4x8xf32>) -> (tensor<8x4xf32>, f32) {
  %c1 = arith.constant 1 : index
  %e = tensor.empty() : tensor<8x4xf32>
  %t = linalg.generic {indexing_maps = [#id, #swap], iterator_types = ["parallel", "parallel"]} ins(%x : tensor<4x8xf32>) outs(%e : tensor<8x4xf32>) {
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  } -> tensor<8x4xf32>
  %f = tensor.empty() : tensor<4x8xf32>
  %back = linalg.transpose ins(%t : tensor<8x4xf32>) outs(%f : tensor<4x8xf32>) permutation = [1, 0]
  %r = tensor.extract %back[%c1, %c1] : tensor<4x8xf32>
  return %t, %r : tensor<8x4xf32>, f32
}

// Each product fills its own buffer.
func.func @shared_zeros(%a: tensor<8x8xf32>) -> (tensor<8x8xf32>, tensor<8x8xf32>) {
  %e = tensor.empty() : tensor<8x8xf32>
  %zeros = linalg.generic {indexing_maps = [#id], iterator_types = ["parallel", "parallel"]} outs(%e : tensor<8x8xf32>) {
  ^bb0(%out: f32):
    %zero = arith.constant 0.0 : f32
    linalg.yield %zero : f32
  } -> tensor<8x8xf32>
  %p = linalg.matmul ins(%a, %a : tensor<8x8xf32>, tensor<8x8xf32>) outs(%zeros : tensor<8x8xf32>) -> tensor<8x8xf32>
  %q = linalg.matmul ins(%p, %a : tensor<8x8xf32>, tensor<8x8xf32>) outs(%zeros : tensor<8x8xf32>) -> tensor<8x8xf32>
  return %p, %q : tensor<8x8xf32>, tensor<8x8xf32>
}

// The transpose stays: %x and %y may be one buffer.
func.func @source_may_change(%x: memref<8x8xf32>, %y: memref<8x8xf32>) {
  %t = memref.alloc() : memref<8x8xf32>
  linalg.transpose ins(%x : memref<8x8xf32>) outs(%t : memref<8x8xf32>) permutation = [1, 0]
  linalg.add ins(%t, %t : memref<8x8xf32>, memref<8x8xf32>) outs(%y : memref<8x8xf32>)
  memref.dealloc %t : memref<8x8xf32>
  return
}

// The transpose stays: a hundred strided passes cost more.
func.func @read_often(%w: tensor<32x32xf32>, %x: tensor<32xf32>, %y: tensor<32xf32>) -> tensor<32xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c100 = arith.constant 100 : index
  %e = tensor.empty() : tensor<32x32xf32>
  %t = linalg.transpose ins(%w : tensor<32x32xf32>) outs(%e : tensor<32x32xf32>) permutation = [1, 0]
  %r = scf.for %i = %c0 to %c100 step %c1 iter_args(%sum = %y) -> tensor<32xf32> {
    %next = linalg.matvec ins(%t, %x : tensor<32x32xf32>, tensor<32xf32>) outs(%sum : tensor<32xf32>) -> tensor<32xf32>
    scf.yield %next : tensor<32xf32>
  }
  return %r : tensor<32xf32>
}

// The broadcast stays: nothing else says how many terms the sum has.
func.func @gives_the_trip_count(%b: tensor<4xf32>, %y: tensor<4xf32>) -> tensor<4xf32> {
  %e = tensor.empty() : tensor<4x8xf32>
  %wide = linalg.broadcast ins(%b : tensor<4xf32>) outs(%e : tensor<4x8xf32>) dimensions = [1]
  %r = linalg.generic {indexing_maps = [#id, #row], iterator_types = ["parallel", "reduction"]} ins(%wide : tensor<4x8xf32>) outs(%y : tensor<4xf32>) {
  ^bb0(%in: f32, %out: f32):
    %sum = arith.addf %in, %out : f32
    linalg.yield %sum : f32
  } -> tensor<4xf32>
  return %r : tensor<4xf32>
}

// The second fill of %z is the one that the product sees.
func.func @filled_again(%a: memref<8x8xf32>, %first: memref<8x8xf32>, %x: f32, %y: f32) -> memref<8x8xf32> {
  %z = memref.alloc() : memref<8x8xf32>
  %f = memref.alloc() : memref<8x8xf32>
  linalg.fill ins(%y : f32) outs(%f : memref<8x8xf32>)
  linalg.fill ins(%x : f32) outs(%z : memref<8x8xf32>)
  memref.copy %z, %first : memref<8x8xf32> to memref<8x8xf32>
  memref.copy %f, %z : memref<8x8xf32> to memref<8x8xf32>
  linalg.matmul ins(%a, %f : memref<8x8xf32>, memref<8x8xf32>) outs(%z : memref<8x8xf32>)
  memref.dealloc %f : memref<8x8xf32>
  return %z : memref<8x8xf32>
}
