// bufsat opt
// A result that may be its operand may also be larger, so the operand's buffer cannot follow it.
#map = affine_map<(d0) -> (d0)>
module {
  func.func private @f1(%arg0: tensor<?xi32>) -> tensor<?xi32> {
    %c1 = arith.constant 1 : index
    %c0 = arith.constant 0 : index
    %0 = arith.cmpi eq, %c1, %c0 : index
    cf.cond_br %0, ^bb1, ^bb2
  ^bb1:
    return %arg0 : tensor<?xi32>
  ^bb2:
    %c3 = arith.constant 3 : index
    %1 = tensor.empty(%c3) : tensor<?xi32>
    %2 = linalg.generic {indexing_maps = [#map], iterator_types = ["parallel"]} outs(%1 : tensor<?xi32>) {
    ^bb0(%out: i32):
      %c1_i32 = arith.constant 1 : i32
      linalg.yield %c1_i32 : i32
    } -> tensor<?xi32>
    return %2 : tensor<?xi32>
  }
  func.func @main() -> f64 {
    %c1 = arith.constant 1 : index
    %0 = tensor.empty(%c1) : tensor<?xi32>
    %1 = call @f1(%0) : (tensor<?xi32>) -> tensor<?xi32>
    %c0 = arith.constant 0 : index
    %dim = tensor.dim %1, %c0 : tensor<?xi32>
    %2 = tensor.empty(%dim) : tensor<?xi32>
    %3 = linalg.sub ins(%1, %1 : tensor<?xi32>, tensor<?xi32>) outs(%2 : tensor<?xi32>) -> tensor<?xi32>
    %c1_0 = arith.constant 1 : index
    %extracted = tensor.extract %3[%c1_0] : tensor<?xi32>
    %4 = arith.uitofp %extracted : i32 to f64
    return %4 : f64
  }
}
