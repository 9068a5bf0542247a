// bufsat opt
// Each new state becomes the older one a step later. Both inputs are copied once, and the loop allocates nothing.
func.func private @step(%now: tensor<512xf32>, %before: tensor<512xf32>) -> tensor<512xf32> {
  %last = arith.constant 511 : index
  %next = tensor.generate {
  ^bb0(%i: index):
    %j = arith.subi %last, %i : index
    %x = tensor.extract %now[%i] : tensor<512xf32>
    %y = tensor.extract %before[%j] : tensor<512xf32>
    %z = arith.subf %x, %y : f32
    tensor.yield %z : f32
  } : tensor<512xf32>
  return %next : tensor<512xf32>
}
func.func @evolve(%first: tensor<512xf32>, %second: tensor<512xf32>) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c20 = arith.constant 20 : index
  %r:2 = scf.for %i = %c0 to %c20 step %c1 iter_args(%now = %second, %before = %first) -> (tensor<512xf32>, tensor<512xf32>) {
    %next = func.call @step(%now, %before) : (tensor<512xf32>, tensor<512xf32>) -> tensor<512xf32>
    scf.yield %next, %now : tensor<512xf32>, tensor<512xf32>
  }
  %x = tensor.extract %r#0[%c0] : tensor<512xf32>
  return %x : f32
}
