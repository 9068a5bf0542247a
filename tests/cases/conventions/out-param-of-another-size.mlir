// bufsat opt
// A temporary of the input's size does not fit the out-param.
#map = affine_map<(d0) -> (d0)>
module {
  func.func private @f2(%arg0: tensor<?xi32>) -> tensor<?xi32> {
    %c1 = arith.constant 1 : index
    %0 = tensor.empty(%c1) : tensor<?xi32>
    %1 = linalg.generic {indexing_maps = [#map, #map, #map], iterator_types = ["parallel"]} ins(%arg0, %arg0 : tensor<?xi32>, tensor<?xi32>) outs(%0 : tensor<?xi32>) {
    ^bb0(%in: i32, %in_0: i32, %out: i32):
      linalg.yield %in : i32
    } -> tensor<?xi32>
    %2 = arith.cmpi ne, %c1, %c1 : index
    scf.if %2 {
      %5 = func.call @f2(%1) : (tensor<?xi32>) -> tensor<?xi32>
    } else {
    }
    %c5 = arith.constant 5 : index
    %3 = tensor.empty(%c5) : tensor<?xi32>
    %4 = linalg.generic {indexing_maps = [#map], iterator_types = ["parallel"]} outs(%3 : tensor<?xi32>) {
    ^bb0(%out: i32):
      linalg.yield %out : i32
    } -> tensor<?xi32>
    return %4 : tensor<?xi32>
  }
  func.func @main() -> f64 {
    %c1 = arith.constant 1 : index
    %0 = tensor.empty(%c1) : tensor<?xi32>
    %1 = call @f2(%0) : (tensor<?xi32>) -> tensor<?xi32>
    call @f1(%1) : (tensor<?xi32>) -> ()
    %c1_i32 = arith.constant 1 : i32
    %2 = arith.uitofp %c1_i32 : i32 to f64
    return %2 : f64
  }
  func.func private @f1(%arg0: tensor<?xi32>) {
    %c25_i32 = arith.constant 25 : i32
    %cst = arith.constant dense<7> : tensor<8xi32>
    cf.br ^bb1
  ^bb1:
    cf.br ^bb2(%c25_i32, %cst, %cst : i32, tensor<8xi32>, tensor<8xi32>)
  ^bb2(%0: i32, %1: tensor<8xi32>, %2: tensor<8xi32>):
    return
  }
}
