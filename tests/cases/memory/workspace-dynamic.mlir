// bufsat opt --workspace --modify-public-functions
// The square and the joined row are live together, so the offset of one follows from the size of the other.
func.func @scores(%x: tensor<?xf32>) -> tensor<?xf64> {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : f32
  %n = tensor.dim %x, %c0 : tensor<?xf32>
  %square = tensor.empty(%n, %n) : tensor<?x?xf32>
  %outer = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (j)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]} ins(%x, %x : tensor<?xf32>, tensor<?xf32>) outs(%square : tensor<?x?xf32>) {
  ^bb0(%a: f32, %b: f32, %out: f32):
    %product = arith.mulf %a, %b : f32
    linalg.yield %product : f32
  } -> tensor<?x?xf32>
  %row = tensor.empty(%n) : tensor<?xf32>
  %zeros = linalg.fill ins(%zero : f32) outs(%row : tensor<?xf32>) -> tensor<?xf32>
  %sums = linalg.matvec ins(%outer, %x : tensor<?x?xf32>, tensor<?xf32>) outs(%zeros : tensor<?xf32>) -> tensor<?xf32>
  %twice = tensor.concat dim(0) %sums, %x : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  %m = tensor.dim %twice, %c0 : tensor<?xf32>
  %wide = tensor.empty(%m) : tensor<?xf64>
  %result = linalg.map { arith.extf } ins(%twice : tensor<?xf32>) outs(%wide : tensor<?xf64>)
  return %result : tensor<?xf64>
}
// Each memory space has a size function, which takes the integers that it needs.
func.func @counted(%x: f32, %unused: index, %n: i32, %i: index) -> f32 {
  %c1 = arith.constant 1 : index
  %count = arith.index_cast %n : i32 to index
  %size = arith.addi %count, %c1 : index
  %a = memref.alloc(%size) : memref<?xf32>
  %b = memref.alloc(%size) : memref<?xf32, 1>
  linalg.fill ins(%x : f32) outs(%a : memref<?xf32>)
  linalg.exp ins(%a : memref<?xf32>) outs(%b : memref<?xf32, 1>)
  %v = memref.load %b[%count] : memref<?xf32, 1>
  return %v : f32
}
