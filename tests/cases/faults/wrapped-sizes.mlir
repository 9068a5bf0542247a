// bufsat opt --split-input-file --workspace --modify-public-functions
// An unsigned quotient counts only under its guard, and a parameter that is cut short bounds nothing.

func.func @f(%x: tensor<?xf32>) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %z = arith.constant 0.0 : f32
  %n = tensor.dim %x, %c0 : tensor<?xf32>
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%a = %z) -> f32 {
    %t = arith.subi %n, %c1 : index
    %u = arith.divui %t, %c3 : index
    %s = arith.addi %u, %c1 : index
    %p = tensor.splat %a[%s] : tensor<?xf32>
    %q = tensor.concat dim(0) %p, %x : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
    %v = tensor.extract %q[%n] : tensor<?xf32>
    scf.yield %v : f32
  }
  return %r : f32
}

// -----

func.func @f(%x: tensor<?xf32>, %k: i64) -> f32 {
  %c0 = arith.constant 0 : index
  %f1 = arith.constant 1.0 : f32
  %f9 = arith.constant 9.0 : f32
  %t = arith.trunci %k : i64 to i32
  %n = arith.index_cast %t : i32 to index
  %a = tensor.splat %f1[%n] : tensor<?xf32>
  %u = tensor.insert %f9 into %a[%c0] : tensor<?xf32>
  %b = tensor.concat dim(0) %u, %u : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  %v = tensor.extract %b[%n] : tensor<?xf32>
  return %v : f32
}
func.func @main() -> f32 {
  %k = arith.constant -4294967293 : i64
  %x = arith.constant dense<1.0> : tensor<4xf32>
  %y = tensor.cast %x : tensor<4xf32> to tensor<?xf32>
  %r = call @f(%y, %k) : (tensor<?xf32>, i64) -> f32
  return %r : f32
}
