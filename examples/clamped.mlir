// The size of @ones depends on data, and is at most 64.

func.func private @ones(%counts: tensor<100xindex>, %step: i32) -> tensor<?xf32> {
  %c64 = arith.constant 64 : index
  %one = arith.constant 1.0 : f32
  %i = arith.index_cast %step : i32 to index
  %count = tensor.extract %counts[%i] : tensor<100xindex>
  %size = arith.minui %count, %c64 : index
  %ones = tensor.splat %one[%size] : tensor<?xf32>
  return %ones : tensor<?xf32>
}

func.func @main() -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %first = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %steps = arith.constant 100 : i32
  %zero = arith.constant 0.0 : f32
  %counts = tensor.generate {
  ^bb0(%i: index):
    %count = arith.addi %i, %c1 : index
    tensor.yield %count : index
  } : tensor<100xindex>
  %total = scf.for %step = %first to %steps step %one iter_args(%sum = %zero) -> f32 : i32 {
    %ones = func.call @ones(%counts, %step) : (tensor<100xindex>, i32) -> tensor<?xf32>
    %x = tensor.extract %ones[%c0] : tensor<?xf32>
    %next = arith.addf %sum, %x : f32
    scf.yield %next : f32
  }
  return %total : f32
}
