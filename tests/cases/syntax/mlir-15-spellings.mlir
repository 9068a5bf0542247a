// bufsat opt --canonicalize
// Forms that only MLIR 15 has: typed positions, and masks on a contraction.
#dot = {
  indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>],
  iterator_types = ["reduction"]
}

func.func @masked_dot(%rows: vector<2x4xf32>, %mask: vector<4xi1>, %start: f32) -> f32 {
  %row = vector.extract %rows[1 : i64] : vector<2x4xf32>
  %sum = vector.contract #dot %row, %row, %start, %mask, %mask : vector<4xf32>, vector<4xf32> into f32
  return %sum : f32
}
