// Both arms build the result in a row.
// allocations 1, bytes copied 0

func.func private @new(%x: f32) -> tensor<64xf32> {
  %e = tensor.empty() : tensor<64xf32>
  %r = linalg.fill ins(%x : f32) outs(%e : tensor<64xf32>) -> tensor<64xf32>
  return %r : tensor<64xf32>
}

func.func private @iota(%x: f32) -> tensor<64xf32> {
  %r = tensor.generate {
  ^bb0(%i: index):
    %n = arith.index_cast %i : index to i32
    %f = arith.sitofp %n : i32 to f32
    %v = arith.addf %f, %x : f32
    tensor.yield %v : f32
  } : tensor<64xf32>
  return %r : tensor<64xf32>
}

func.func private @outer(%i: index) -> tensor<64xf32> {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %one = arith.constant 1.0 : f32
  %zero = arith.constant 0.0 : f32
  %bit = arith.remui %i, %c2 : index
  %odd = arith.cmpi eq, %bit, %c1 : index
  %r = scf.if %odd -> tensor<64xf32> {
    %a = func.call @iota(%one) : (f32) -> tensor<64xf32>
    scf.yield %a : tensor<64xf32>
  } else {
    %b = func.call @new(%zero) : (f32) -> tensor<64xf32>
    scf.yield %b : tensor<64xf32>
  }
  return %r : tensor<64xf32>
}

func.func @main() -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c32 = arith.constant 32 : index
  %one = arith.constant 1.0 : f32
  %start = tensor.splat %one : tensor<32x64xf32>
  %end = scf.for %i = %c0 to %c32 step %c1 iter_args(%m = %start) -> tensor<32x64xf32> {
    %y = func.call @outer(%i) : (index) -> tensor<64xf32>
    %next = tensor.insert_slice %y into %m[%i, 0] [1, 64] [1, 1] : tensor<64xf32> into tensor<32x64xf32>
    scf.yield %next : tensor<32x64xf32>
  }
  %r = tensor.extract %end[%c1, %c2] : tensor<32x64xf32>
  return %r : f32
}
