// bufsat opt --mlir-version 15 --one-shot-bufferize='bufferize-function-boundaries allow-return-allocs'
// MLIR 15 cannot compare buffers, so the loop could not tell whether @step returned its argument. It returns a copy.

func.func private @step(%t: tensor<4xf32>, %keep: i1, %x: f32) -> tensor<4xf32> {
  %r = scf.if %keep -> tensor<4xf32> {
    scf.yield %t : tensor<4xf32>
  } else {
    %new = bufferization.alloc_tensor() : tensor<4xf32>
    %filled = linalg.fill ins(%x : f32) outs(%new : tensor<4xf32>) -> tensor<4xf32>
    scf.yield %filled : tensor<4xf32>
  }
  return %r : tensor<4xf32>
}

func.func @main(%n: index, %keep: i1, %x: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one = arith.constant 1.0 : f32
  %new = bufferization.alloc_tensor() : tensor<4xf32>
  %first = linalg.fill ins(%one : f32) outs(%new : tensor<4xf32>) -> tensor<4xf32>
  %last = scf.for %i = %c0 to %n step %c1 iter_args(%t = %first) -> tensor<4xf32> {
    %next = func.call @step(%t, %keep, %x) : (tensor<4xf32>, i1, f32) -> tensor<4xf32>
    scf.yield %next : tensor<4xf32>
  }
  %y = tensor.extract %last[%c0] : tensor<4xf32>
  return %y : f32
}
