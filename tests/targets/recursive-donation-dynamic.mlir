// A recursive function computes from its argument at each level.
// allocations 1, bytes copied 0

func.func private @iota(%x: f32) -> tensor<?xf32> {
  %size = arith.constant 64 : index
  %r = tensor.generate %size {
  ^bb0(%i: index):
    %n = arith.index_cast %i : index to i32
    %f = arith.sitofp %n : i32 to f32
    %v = arith.addf %f, %x : f32
    tensor.yield %v : f32
  } : tensor<?xf32>
  return %r : tensor<?xf32>
}

func.func private @neg(%x: tensor<?xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %x, %c0 : tensor<?xf32>
  %e = tensor.empty(%n) : tensor<?xf32>
  %r = linalg.negf ins(%x : tensor<?xf32>) outs(%e : tensor<?xf32>) -> tensor<?xf32>
  return %r : tensor<?xf32>
}

func.func private @peek(%x: tensor<?xf32>) -> f32 {
  %c1 = arith.constant 1 : index
  %v = tensor.extract %x[%c1] : tensor<?xf32>
  return %v : f32
}

func.func private @step(%x: tensor<?xf32>, %n: index) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %done = arith.cmpi eq, %n, %c0 : index
  %r = scf.if %done -> tensor<?xf32> {
    scf.yield %x : tensor<?xf32>
  } else {
    %m = arith.subi %n, %c1 : index
    %a = func.call @neg(%x) : (tensor<?xf32>) -> tensor<?xf32>
    %b = func.call @step(%a, %m) : (tensor<?xf32>, index) -> tensor<?xf32>
    scf.yield %b : tensor<?xf32>
  }
  return %r : tensor<?xf32>
}

func.func @main() -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c32 = arith.constant 32 : index
  %one = arith.constant 1.0 : f32
  %start = func.call @iota(%one) : (f32) -> tensor<?xf32>
  %end = scf.for %i = %c0 to %c32 step %c1 iter_args(%x = %start) -> tensor<?xf32> {
    %y = func.call @step(%x, %c4) : (tensor<?xf32>, index) -> tensor<?xf32>
    scf.yield %y : tensor<?xf32>
  }
  %r = func.call @peek(%end) : (tensor<?xf32>) -> f32
  return %r : f32
}
