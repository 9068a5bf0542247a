// bufsat opt
// A function whose address is taken returns new buffers, also if its loop does not run.
module {
  func.func private @f1(%arg0: index, %arg1: tensor<4xi32>, %arg2: tensor<8xi32>) -> (tensor<4xi32>, tensor<4xi32>, i32) {
    %cst = arith.constant dense<[105, 102, 228, 75]> : tensor<4xi32>
    %c0 = arith.constant 0 : index
    %c2 = arith.constant 2 : index
    %c1_i32 = arith.constant 1 : i32
    %0 = scf.for %arg3 = %c0 to %c2 step %c2 iter_args(%arg4 = %cst) -> (tensor<4xi32>) {
      %1 = tensor.empty() : tensor<4xi32>
      scf.yield %1 : tensor<4xi32>
    }
    return %0, %0, %c1_i32 : tensor<4xi32>, tensor<4xi32>, i32
  }
  func.func @main() -> f64 {
    %c1 = arith.constant 1 : index
    %cst = arith.constant dense<7> : tensor<4xi32>
    %cst_0 = arith.constant dense<7> : tensor<8xi32>
    %0:3 = call @f1(%c1, %cst, %cst_0) : (index, tensor<4xi32>, tensor<8xi32>) -> (tensor<4xi32>, tensor<4xi32>, i32)
    %1:3 = call @f1(%c1, %0#0, %cst_0) : (index, tensor<4xi32>, tensor<8xi32>) -> (tensor<4xi32>, tensor<4xi32>, i32)
    %2 = arith.uitofp %1#2 : i32 to f64
    return %2 : f64
  }
  func.func @address() -> ((index, tensor<4xi32>, tensor<8xi32>) -> (tensor<4xi32>, tensor<4xi32>, i32)) {
    %f = constant @f1 : (index, tensor<4xi32>, tensor<8xi32>) -> (tensor<4xi32>, tensor<4xi32>, i32)
    return %f : (index, tensor<4xi32>, tensor<8xi32>) -> (tensor<4xi32>, tensor<4xi32>, i32)
  }
}
