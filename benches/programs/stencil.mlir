// The heat equation on a grid with a fixed border, one op per array operation, as exporters write it:
// u[1:-1, 1:-1] += rate * (north + south + west + east - 4 * centre)

!inner = tensor<$INNERx$INNERxf32>

func.func private @step(%u: !grid) -> !grid {
  %four = arith.constant 4.0 : f32
  %rate = arith.constant 0.125 : f32
  %centre = tensor.extract_slice %u[1, 1] [$INNER, $INNER] [1, 1] : !grid to !inner
  %north = tensor.extract_slice %u[0, 1] [$INNER, $INNER] [1, 1] : !grid to !inner
  %south = tensor.extract_slice %u[2, 1] [$INNER, $INNER] [1, 1] : !grid to !inner
  %west = tensor.extract_slice %u[1, 0] [$INNER, $INNER] [1, 1] : !grid to !inner
  %east = tensor.extract_slice %u[1, 2] [$INNER, $INNER] [1, 1] : !grid to !inner
  %e0 = tensor.empty() : !inner
  %two = linalg.add ins(%north, %south : !inner, !inner) outs(%e0 : !inner) -> !inner
  %e1 = tensor.empty() : !inner
  %three = linalg.add ins(%two, %west : !inner, !inner) outs(%e1 : !inner) -> !inner
  %e2 = tensor.empty() : !inner
  %around = linalg.add ins(%three, %east : !inner, !inner) outs(%e2 : !inner) -> !inner
  %e3 = tensor.empty() : !inner
  %next = linalg.generic {indexing_maps = [#each, #each, #each], iterator_types = ["parallel", "parallel"]}
      ins(%around, %centre : !inner, !inner) outs(%e3 : !inner) {
  ^bb0(%sum: f32, %old: f32, %out: f32):
    %lost = arith.mulf %four, %old : f32
    %flow = arith.subf %sum, %lost : f32
    %change = arith.mulf %rate, %flow : f32
    %new = arith.addf %old, %change : f32
    linalg.yield %new : f32
  } -> !inner
  %updated = tensor.insert_slice %next into %u[1, 1] [$INNER, $INNER] [1, 1] : !inner into !grid
  return %updated : !grid
}

func.func private @simulate(%steps: index) -> f64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %start = func.call @noise(%c1) : (index) -> !grid
  %end = scf.for %i = %c0 to %steps step %c1 iter_args(%u = %start) -> !grid {
    %next = func.call @step(%u) : (!grid) -> !grid
    scf.yield %next : !grid
  }
  %sum = func.call @checksum(%end) : (!grid) -> f64
  return %sum : f64
}
