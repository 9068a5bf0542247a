// Stands before each program. It times @simulate, then prints the seconds and the bits of the result.

!grid = tensor<$SIZEx$SIZExf32>
#each = affine_map<(i, j) -> (i, j)>

func.func private @rtclock() -> f64
func.func private @printF64(f64)
func.func private @printI64(i64)
func.func private @printNewline()

func.func @main() {
  %steps = arith.constant $STEPS : index
  %start = func.call @rtclock() : () -> f64
  %value = func.call @simulate(%steps) : (index) -> f64
  %end = func.call @rtclock() : () -> f64
  %seconds = arith.subf %end, %start : f64
  %bits = arith.bitcast %value : f64 to i64
  func.call @printF64(%seconds) : (f64) -> ()
  func.call @printNewline() : () -> ()
  func.call @printI64(%bits) : (i64) -> ()
  func.call @printNewline() : () -> ()
  return
}

// Numbers from -0.5 to 0.5.
func.func private @noise(%seed: index) -> !grid {
  %prime = arith.constant 1021 : index
  %range = arith.constant 1021.0 : f32
  %half = arith.constant 0.5 : f32
  %empty = tensor.empty() : !grid
  %grid = linalg.generic {indexing_maps = [#each], iterator_types = ["parallel", "parallel"]} outs(%empty : !grid) {
  ^bb0(%out: f32):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %row = arith.addi %i, %seed : index
    %column = arith.addi %j, %prime : index
    %product = arith.muli %row, %column : index
    %square = arith.muli %product, %product : index
    %mixed = arith.addi %square, %j : index
    %rest = arith.remui %mixed, %prime : index
    %int = arith.index_cast %rest : index to i32
    %float = arith.sitofp %int : i32 to f32
    %unit = arith.divf %float, %range : f32
    %centred = arith.subf %unit, %half : f32
    linalg.yield %centred : f32
  } -> !grid
  return %grid : !grid
}

func.func private @checksum(%grid: !grid) -> f64 {
  %zero = arith.constant 0.0 : f64
  %start = tensor.from_elements %zero : tensor<f64>
  %total = linalg.generic {indexing_maps = [#each, affine_map<(i, j) -> ()>], iterator_types = ["reduction", "reduction"]}
      ins(%grid : !grid) outs(%start : tensor<f64>) {
  ^bb0(%element: f32, %sum: f64):
    %wide = arith.extf %element : f32 to f64
    %square = arith.mulf %wide, %wide : f64
    %more = arith.addf %sum, %square : f64
    linalg.yield %more : f64
  } -> tensor<f64>
  %value = tensor.extract %total[] : tensor<f64>
  return %value : f64
}
