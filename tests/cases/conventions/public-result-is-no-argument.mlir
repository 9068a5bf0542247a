// bufsat opt
// A writable argument does not become the result by way of a loop.
#map = affine_map<() -> ()>
module {
  func.func @main() -> f64 {
    %c1_i32 = arith.constant 1 : i32
    %0 = arith.uitofp %c1_i32 : i32 to f64
    return %0 : f64
  }
  func.func @f1(%arg0: tensor<i32> {bufferization.writable = true}) -> tensor<i32> {
    %cst = arith.constant dense<7> : tensor<i32>
    %c0 = arith.constant 0 : index
    %c13_i32 = arith.constant 13 : i32
    %0:4 = scf.while (%arg1 = %c0, %arg2 = %c13_i32, %arg3 = %cst, %arg4 = %cst) : (index, i32, tensor<i32>, tensor<i32>) -> (index, i32, tensor<i32>, tensor<i32>) {
      %2 = arith.cmpi ult, %arg1, %c0 : index
      scf.condition(%2) %arg1, %arg2, %arg4, %cst : index, i32, tensor<i32>, tensor<i32>
    } do {
    ^bb0(%arg1: index, %arg2: i32, %arg3: tensor<i32>, %arg4: tensor<i32>):
      %2 = tensor.empty() : tensor<i32>
      scf.yield %arg1, %arg2, %2, %2 : index, i32, tensor<i32>, tensor<i32>
    }
    %cst_0 = arith.constant dense<7> : tensor<i32>
    %1 = linalg.generic {indexing_maps = [#map, #map], iterator_types = []} ins(%0#2 : tensor<i32>) outs(%cst_0 : tensor<i32>) {
    ^bb0(%in: i32, %out: i32):
      %c1_i32 = arith.constant 1 : i32
      linalg.yield %c1_i32 : i32
    } -> tensor<i32>
    return %1 : tensor<i32>
  }
}
