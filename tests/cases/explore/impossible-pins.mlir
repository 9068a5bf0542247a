// bufsat opt --pin reverse:result0=in-place
// bufsat opt --pin make:result0=in-place
// bufsat opt --pin same:result0=out-param
// bufsat opt --pin both:result0=in-place,result1=in-place
// bufsat opt --pin both:result0=plain --pin both:result0=out-param
// bufsat opt --pin main:result0=out-param
// bufsat opt --pin make:result1=plain
// bufsat opt --pin make:arg0=unused
// bufsat opt --pin mak:result0=plain
// bufsat opt --pin make:result0=fast
// bufsat opt --pin make
// bufsat opt --pin make:result0=plain --canonicalize

func.func private @reverse(%t: tensor<4x4xf32>) -> tensor<4x4xf32> {
  %empty = tensor.empty() : tensor<4x4xf32>
  %r = linalg.transpose ins(%t : tensor<4x4xf32>) outs(%empty : tensor<4x4xf32>) permutation = [1, 0]
  return %r : tensor<4x4xf32>
}

func.func private @make(%x: f32) -> tensor<4x4xf32> {
  %r = tensor.splat %x : tensor<4x4xf32>
  return %r : tensor<4x4xf32>
}

func.func private @same(%m: memref<4xf32>) -> memref<4xf32> {
  return %m : memref<4xf32>
}

func.func private @both(%t: tensor<4x4xf32>, %i: index) -> (tensor<4x4xf32>, tensor<4x4xf32>) {
  %x = tensor.extract %t[%i, %i] : tensor<4x4xf32>
  %y = arith.addf %x, %x : f32
  %a = tensor.splat %x : tensor<4x4xf32>
  %b = tensor.splat %y : tensor<4x4xf32>
  return %a, %b : tensor<4x4xf32>, tensor<4x4xf32>
}

func.func @main(%m: memref<4xf32>, %i: index) -> (tensor<4x4xf32>, tensor<4x4xf32>) {
  %n = call @same(%m) : (memref<4xf32>) -> memref<4xf32>
  %x = memref.load %n[%i] : memref<4xf32>
  %t = call @make(%x) : (f32) -> tensor<4x4xf32>
  %r = call @reverse(%t) : (tensor<4x4xf32>) -> tensor<4x4xf32>
  %a, %b = call @both(%r, %i) : (tensor<4x4xf32>, index) -> (tensor<4x4xf32>, tensor<4x4xf32>)
  return %a, %b : tensor<4x4xf32>, tensor<4x4xf32>
}
