// bufsat opt --split-input-file
// A tensor that an unknown region yields is freed after its last alias, or gets no buffer if the region makes it.

func.func @main(%x: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %y = tensor.splat %x : tensor<8xf32>
  %r = "foo.region"() ({ "foo.yield"(%y) : (tensor<8xf32>) -> () }) : () -> tensor<8xf32>
  %e = tensor.extract %r[%c0] : tensor<8xf32>
  return %e : f32
}

// -----

func.func @main(%x: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %y = tensor.splat %x : tensor<8xf32>
  %k, %r = async.execute -> !async.value<tensor<8xf32>> { async.yield %y : tensor<8xf32> }
  %v = async.await %r : !async.value<tensor<8xf32>>
  %e = tensor.extract %v[%c0] : tensor<8xf32>
  return %e : f32
}

// -----

func.func @main(%x: f32, %q: tensor<i1>) -> f32 {
  %c0 = arith.constant 0 : index
  %y = tensor.splat %x : tensor<8xf32>
  %r = tosa.cond_if %q : tensor<i1> -> tensor<8xf32> { tosa.yield %y : tensor<8xf32> } else { tosa.yield %y : tensor<8xf32> }
  %e = tensor.extract %r[%c0] : tensor<8xf32>
  return %e : f32
}

// -----

func.func @main(%x: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %r = "foo.region"() ({
    %y = tensor.splat %x : tensor<8xf32>
    "foo.yield"(%y) : (tensor<8xf32>) -> ()
  }) : () -> tensor<8xf32>
  %e = tensor.extract %r[%c0] : tensor<8xf32>
  return %e : f32
}
