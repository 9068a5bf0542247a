// bufsat opt --print normal
func.func private @set(%t: tensor<16xi32> {llvm.readonly}, %i: index, %x: i32) -> tensor<16xi32> {
  %new = tensor.insert %x into %t[%i] : tensor<16xi32>
  return %new : tensor<16xi32>
}

func.func private @double(%t: tensor<16xi32> {llvm.readonly}) -> tensor<16xi32> {
  %new = arith.addi %t, %t : tensor<16xi32>
  return %new : tensor<16xi32>
}

func.func @caller(%i: index, %x: i32, %y: i32) -> tensor<16xi32> {
  %t = tensor.splat %x : tensor<16xi32>
  %new = func.call @set(%t, %i, %y) : (tensor<16xi32>, index, i32) -> tensor<16xi32>
  %twice = func.call @double(%new) : (tensor<16xi32>) -> tensor<16xi32>
  return %twice : tensor<16xi32>
}
