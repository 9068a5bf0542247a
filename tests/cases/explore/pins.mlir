// bufsat explore --measure
// bufsat explore --function step --limit 2 --format json
// bufsat explore --function squares --format csv
// bufsat explore --function squares --pin step:rest=plain
// bufsat opt --pin step:result0=out-param,temporaries=plain --pin squares:result0=in-place
// bufsat explore --function steps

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
