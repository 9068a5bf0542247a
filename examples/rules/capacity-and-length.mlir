// bufsat opt --rules examples/rules/capacity-and-length.rules
// How many elements the callee makes depends on data, but they are never more than 64.
func.func private @take(%counts: tensor<8xindex>, %i: index, %x: f32) -> tensor<?xf32> {
  %c64 = arith.constant 64 : index
  %wanted = tensor.extract %counts[%i] : tensor<8xindex>
  %n = arith.minui %wanted, %c64 : index
  %r = tensor.splat %x[%n] : tensor<?xf32>
  return %r : tensor<?xf32>
}

func.func @main(%counts: tensor<8xindex>, %x: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %sum = scf.for %i = %c0 to %c8 step %c1 iter_args(%outer = %x) -> f32 {
    %list = func.call @take(%counts, %i, %x) : (tensor<8xindex>, index, f32) -> tensor<?xf32>
    %n = tensor.dim %list, %c0 : tensor<?xf32>
    %next = scf.for %j = %c0 to %n step %c1 iter_args(%inner = %outer) -> f32 {
      %y = tensor.extract %list[%j] : tensor<?xf32>
      %z = arith.addf %inner, %y : f32
      scf.yield %z : f32
    }
    scf.yield %next : f32
  }
  return %sum : f32
}
