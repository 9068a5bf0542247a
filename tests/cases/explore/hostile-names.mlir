// bufsat explore
// bufsat explore --format csv
// bufsat explore --format json --limit 1
// bufsat egraph --function '=1+1,\22</title><script>alert(1)</script>&lt;\\N:'
// bufsat opt --pin '=1+1,\22</title><script>alert(1)</script>&lt;\\N::result0=out-param'

func.func private @"=1+1,\22</title><script>alert(1)</script>&lt;\\N:"(%x: f32) -> tensor<8xf32> {
  %r = tensor.splat %x : tensor<8xf32>
  return %r : tensor<8xf32>
}

func.func @"-2\0A\1B[31m<img src=x>"(%x: f32, %i: index) -> f32 {
  %t = call @"=1+1,\22</title><script>alert(1)</script>&lt;\\N:"(%x) : (f32) -> tensor<8xf32>
  %y = tensor.extract %t[%i] : tensor<8xf32>
  return %y : f32
}
