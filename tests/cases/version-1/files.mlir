// bufsat opt --no-default-rules --rules tests/cases/version-1/rules --cost tests/cases/version-1/speed.cost --ops tests/cases/version-1/test-dialect.ops
// The rule, cost and op files of the first release, as they were.

func.func private @squares(%x: tensor<256xf32>) -> tensor<256xf32> {
  %empty = tensor.empty() : tensor<256xf32>
  %y = linalg.mul ins(%x, %x : tensor<256xf32>, tensor<256xf32>) outs(%empty : tensor<256xf32>) -> tensor<256xf32>
  return %y : tensor<256xf32>
}

func.func private @step(%state: tensor<256xf32>) -> tensor<256xf32> {
  %squares = call @squares(%state) : (tensor<256xf32>) -> tensor<256xf32>
  %empty = tensor.empty() : tensor<256xf32>
  %next = linalg.sub ins(%state, %squares : tensor<256xf32>, tensor<256xf32>)
                     outs(%empty : tensor<256xf32>) -> tensor<256xf32>
  return %next : tensor<256xf32>
}

func.func @main() -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c100 = arith.constant 100 : index
  %half = arith.constant 0.5 : f32
  %start = tensor.splat %half : tensor<256xf32>
  %end = scf.for %i = %c0 to %c100 step %c1 iter_args(%state = %start) -> tensor<256xf32> {
    %next = func.call @step(%state) : (tensor<256xf32>) -> tensor<256xf32>
    scf.yield %next : tensor<256xf32>
  }
  %first = tensor.extract %end[%c0] : tensor<256xf32>
  return %first : f32
}
