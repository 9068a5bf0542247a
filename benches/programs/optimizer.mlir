// Adam on one matrix of weights, under the loss |weights - target|^2 / 2.

func.func private @step(%weights: !grid, %mean: !grid, %variance: !grid, %target: !grid) -> (!grid, !grid, !grid) {
  %keep1 = arith.constant 0.9 : f32
  %take1 = arith.constant 0.1 : f32
  %keep2 = arith.constant 0.999 : f32
  %take2 = arith.constant 0.001 : f32
  %rate = arith.constant 1.0e-4 : f32
  %epsilon = arith.constant 1.0e-6 : f32
  %e0 = tensor.empty() : !grid
  %gradient = linalg.sub ins(%weights, %target : !grid, !grid) outs(%e0 : !grid) -> !grid
  %e1 = tensor.empty() : !grid
  %new_mean = linalg.generic {indexing_maps = [#each, #each, #each], iterator_types = ["parallel", "parallel"]}
      ins(%mean, %gradient : !grid, !grid) outs(%e1 : !grid) {
  ^bb0(%old: f32, %sample: f32, %out: f32):
    %kept = arith.mulf %keep1, %old : f32
    %taken = arith.mulf %take1, %sample : f32
    %new = arith.addf %kept, %taken : f32
    linalg.yield %new : f32
  } -> !grid
  %e2 = tensor.empty() : !grid
  %square = linalg.mul ins(%gradient, %gradient : !grid, !grid) outs(%e2 : !grid) -> !grid
  %e3 = tensor.empty() : !grid
  %new_variance = linalg.generic {indexing_maps = [#each, #each, #each], iterator_types = ["parallel", "parallel"]}
      ins(%variance, %square : !grid, !grid) outs(%e3 : !grid) {
  ^bb0(%old: f32, %sample: f32, %out: f32):
    %kept = arith.mulf %keep2, %old : f32
    %taken = arith.mulf %take2, %sample : f32
    %new = arith.addf %kept, %taken : f32
    linalg.yield %new : f32
  } -> !grid
  %e4 = tensor.empty() : !grid
  %change = linalg.generic {indexing_maps = [#each, #each, #each], iterator_types = ["parallel", "parallel"]}
      ins(%new_mean, %new_variance : !grid, !grid) outs(%e4 : !grid) {
  ^bb0(%m: f32, %v: f32, %out: f32):
    %root = math.sqrt %v : f32
    %spread = arith.addf %root, %epsilon : f32
    %direction = arith.divf %m, %spread : f32
    %scaled = arith.mulf %rate, %direction : f32
    linalg.yield %scaled : f32
  } -> !grid
  %e5 = tensor.empty() : !grid
  %new_weights = linalg.sub ins(%weights, %change : !grid, !grid) outs(%e5 : !grid) -> !grid
  return %new_weights, %new_mean, %new_variance : !grid, !grid, !grid
}

func.func private @simulate(%steps: index) -> f64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %zero = arith.constant 0.0 : f32
  %start = func.call @noise(%c1) : (index) -> !grid
  %target = func.call @noise(%c2) : (index) -> !grid
  %e0 = tensor.empty() : !grid
  %mean = linalg.fill ins(%zero : f32) outs(%e0 : !grid) -> !grid
  %e1 = tensor.empty() : !grid
  %variance = linalg.fill ins(%zero : f32) outs(%e1 : !grid) -> !grid
  %end:3 = scf.for %i = %c0 to %steps step %c1 iter_args(%w = %start, %m = %mean, %v = %variance) -> (!grid, !grid, !grid) {
    %next:3 = func.call @step(%w, %m, %v, %target) : (!grid, !grid, !grid, !grid) -> (!grid, !grid, !grid)
    scf.yield %next#0, %next#1, %next#2 : !grid, !grid, !grid
  }
  %sum = func.call @checksum(%end#0) : (!grid) -> f64
  return %sum : f64
}
