// One attention head that decodes a token per step, and adds its key and value to a cache.

!row = tensor<$SIZExf32>

func.func private @step(%token: !row, %keys: !grid, %values: !grid, %weights: !grid, %at: index) -> (!row, !grid, !grid) {
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  %one = arith.constant 1.0 : f32
  %width = arith.constant $SIZE.0 : f32
  %e0 = tensor.empty() : !row
  %z0 = linalg.fill ins(%zero : f32) outs(%e0 : !row) -> !row
  %key = linalg.matvec ins(%weights, %token : !grid, !row) outs(%z0 : !row) -> !row
  %new_keys = tensor.insert_slice %key into %keys[%at, 0] [1, $SIZE] [1, 1] : !row into !grid
  %new_values = tensor.insert_slice %token into %values[%at, 0] [1, $SIZE] [1, 1] : !row into !grid
  %length = arith.addi %at, %c1 : index
  %seen_keys = tensor.extract_slice %new_keys[0, 0] [%length, $SIZE] [1, 1] : !grid to tensor<?x$SIZExf32>
  %seen_values = tensor.extract_slice %new_values[0, 0] [%length, $SIZE] [1, 1] : !grid to tensor<?x$SIZExf32>
  %e1 = tensor.empty(%length) : tensor<?xf32>
  %z1 = linalg.fill ins(%zero : f32) outs(%e1 : tensor<?xf32>) -> tensor<?xf32>
  %scores = linalg.matvec ins(%seen_keys, %token : tensor<?x$SIZExf32>, !row) outs(%z1 : tensor<?xf32>) -> tensor<?xf32>
  %e2 = tensor.empty() : !row
  %z2 = linalg.fill ins(%zero : f32) outs(%e2 : !row) -> !row
  %mixed = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i)>, #each, affine_map<(i, j) -> (j)>],
      iterator_types = ["reduction", "parallel"]}
      ins(%scores, %seen_values : tensor<?xf32>, tensor<?x$SIZExf32>) outs(%z2 : !row) {
  ^bb0(%score: f32, %value: f32, %sum: f32):
    %size = math.absf %score : f32
    %bound = arith.addf %size, %width : f32
    %share = arith.divf %score, %bound : f32
    %part = arith.mulf %share, %value : f32
    %more = arith.addf %sum, %part : f32
    linalg.yield %more : f32
  } -> !row
  %e3 = tensor.empty() : !row
  %next = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
      iterator_types = ["parallel"]} ins(%mixed, %key : !row, !row) outs(%e3 : !row) {
  ^bb0(%attended: f32, %residual: f32, %out: f32):
    %sum = arith.addf %attended, %residual : f32
    %size = math.absf %sum : f32
    %bound = arith.addf %size, %one : f32
    %squashed = arith.divf %sum, %bound : f32
    linalg.yield %squashed : f32
  } -> !row
  return %next, %new_keys, %new_values : !row, !grid, !grid
}

func.func private @simulate(%steps: index) -> f64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %capacity = arith.constant $SIZE : index
  %half = arith.constant 0.5 : f32
  %weights = func.call @noise(%c1) : (index) -> !grid
  %keys = func.call @noise(%c2) : (index) -> !grid
  %values = func.call @noise(%c3) : (index) -> !grid
  %empty = tensor.empty() : !row
  %first = linalg.fill ins(%half : f32) outs(%empty : !row) -> !row
  %end:3 = scf.for %i = %c0 to %steps step %c1 iter_args(%token = %first, %k = %keys, %v = %values) -> (!row, !grid, !grid) {
    %at = arith.remui %i, %capacity : index
    %next:3 = func.call @step(%token, %k, %v, %weights, %at) : (!row, !grid, !grid, !grid, index) -> (!row, !grid, !grid)
    scf.yield %next#0, %next#1, %next#2 : !row, !grid, !grid
  }
  %sum = func.call @checksum(%end#2) : (!grid) -> f64
  return %sum : f64
}
