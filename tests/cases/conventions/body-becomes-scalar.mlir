// bufsat opt
// A body whose only load is folded keeps its other ops.
#map = affine_map<(d0, d1) -> (d0, d1)>
module {
  func.func @f3() -> tensor<2x4xi32> {
    %c20_i32 = arith.constant 20 : i32
    %from_elements = tensor.from_elements %c20_i32 : tensor<i32>
    %cst = arith.constant dense<7> : tensor<2x4xi32>
    %0 = linalg.generic {indexing_maps = [#map], iterator_types = ["parallel", "parallel"]} outs(%cst : tensor<2x4xi32>) {
    ^bb0(%out: i32):
      %extracted = tensor.extract %from_elements[] : tensor<i32>
      linalg.yield %extracted : i32
    } -> tensor<2x4xi32>
    return %0 : tensor<2x4xi32>
  }
  func.func @main() -> f64 {
    %c1_i32 = arith.constant 1 : i32
    %0 = arith.uitofp %c1_i32 : i32 to f64
    return %0 : f64
  }
}
