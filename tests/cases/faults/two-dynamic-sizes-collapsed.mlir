// bufsat opt --pin flat:result0=out-param
// MLIR cannot lower an expand_shape into two dynamic sizes, so the matrix is not built in an expansion of the result.

func.func private @flat(%x: f32, %rows: index, %columns: index) -> tensor<?xf32> {
  %empty = tensor.empty(%rows, %columns) : tensor<?x?xf32>
  %matrix = linalg.map outs(%empty : tensor<?x?xf32>) (%unused: f32) {
    %row = linalg.index 0 : index
    %number = arith.index_cast %row : index to i32
    %y = arith.sitofp %number : i32 to f32
    linalg.yield %y : f32
  }
  %flat = tensor.collapse_shape %matrix [[0, 1]] : tensor<?x?xf32> into tensor<?xf32>
  return %flat : tensor<?xf32>
}

func.func @main(%x: f32, %rows: index, %columns: index) -> tensor<?xf32> {
  %flat = func.call @flat(%x, %rows, %columns) : (f32, index, index) -> tensor<?xf32>
  return %flat : tensor<?xf32>
}
