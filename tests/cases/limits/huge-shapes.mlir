// bufsat opt
// bufsat run
// bufsat opt --workspace --verify -o /dev/null
// None of these takes the memory that its type declares.
func.func private @last(%t: tensor<1000000x1000000xf32>) -> f32 {
  %end = arith.constant 999999 : index
  %x = tensor.extract %t[%end, %end] : tensor<1000000x1000000xf32>
  return %x : f32
}
func.func @main() -> f32 {
  %ones = arith.constant dense<1.0> : tensor<1000000x1000000xf32>
  %x = call @last(%ones) : (tensor<1000000x1000000xf32>) -> f32
  %spread = tensor.splat %x : tensor<1000000x1000000xf32>
  %y = call @last(%spread) : (tensor<1000000x1000000xf32>) -> f32
  return %y : f32
}
func.func @overflowing(%t: tensor<4294967296x4294967296xf64>) -> tensor<4294967296x4294967296xf64> {
  %twice = arith.addf %t, %t : tensor<4294967296x4294967296xf64>
  %thrice = arith.addf %twice, %t : tensor<4294967296x4294967296xf64>
  return %thrice : tensor<4294967296x4294967296xf64>
}
