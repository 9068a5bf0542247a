// bufsat explore --pareto --measure
// bufsat explore --pareto --effort 0
// bufsat explore --pareto --function make
// To hold both callees' buffers throughout the loop saves allocations, and raises the peak.
func.func private @make(%x: f32) -> tensor<64xf64> {
  %long = arith.extf %x : f32 to f64
  %r = tensor.splat %long : tensor<64xf64>
  return %r : tensor<64xf64>
}

func.func private @wide(%x: f32, %i: index) -> f32 {
  %c0 = arith.constant 0 : index
  %all = tensor.splat %x : tensor<256xf32>
  %one = arith.constant 1.0 : f32
  %t = tensor.insert %one into %all[%c0] : tensor<256xf32>
  %y = tensor.extract %t[%i] : tensor<256xf32>
  return %y : f32
}

func.func @main(%x: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %r = scf.for %i = %c0 to %c8 step %c1 iter_args(%sum = %x) -> f32 {
    %t = func.call @make(%sum) : (f32) -> tensor<64xf64>
    %long = tensor.extract %t[%i] : tensor<64xf64>
    %y = arith.truncf %long : f64 to f32
    %z = func.call @wide(%y, %i) : (f32, index) -> f32
    scf.yield %z : f32
  }
  return %r : f32
}
