// bufsat opt
// %small could take the memory of %first, but %second needs it more.

func.func @main(%x: f32, %i: index) -> f32 {
  %first = tensor.splat %x : tensor<1024xf32>
  %a = tensor.extract %first[%i] : tensor<1024xf32>
  %small = tensor.splat %a : tensor<16xf32>
  %b = tensor.extract %small[%i] : tensor<16xf32>
  %second = tensor.splat %b : tensor<1024xf32>
  %c = tensor.extract %second[%i] : tensor<1024xf32>
  %d = tensor.extract %small[%i] : tensor<16xf32>
  %sum = arith.addf %c, %d : f32
  return %sum : f32
}
