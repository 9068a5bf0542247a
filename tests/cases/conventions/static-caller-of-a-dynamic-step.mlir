// bufsat opt
// The callee is dynamic and its caller static: two buffers serve the whole loop.
func.func private @step(%a: tensor<?xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = tensor.dim %a, %c0 : tensor<?xf32>
  %r = tensor.generate %n {
  ^bb0(%i: index):
    %k = arith.addi %i, %c1 : index
    %j = arith.remui %k, %n : index
    %v = tensor.extract %a[%j] : tensor<?xf32>
    tensor.yield %v : f32
  } : tensor<?xf32>
  return %r : tensor<?xf32>
}
func.func @main() -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.constant 20 : index
  %x = arith.constant 0.5 : f32
  %k = tensor.splat %x : tensor<512xf32>
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%t = %k) -> tensor<512xf32> {
    %d = tensor.cast %t : tensor<512xf32> to tensor<?xf32>
    %u = func.call @step(%d) : (tensor<?xf32>) -> tensor<?xf32>
    %s = tensor.cast %u : tensor<?xf32> to tensor<512xf32>
    scf.yield %s : tensor<512xf32>
  }
  %v = tensor.extract %r[%c0] : tensor<512xf32>
  return %v : f32
}
