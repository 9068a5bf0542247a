// bufsat opt --rules tests/cases/rules/ill-typed.rules -o /dev/null
// bufsat opt --rules tests/cases/rules/unmade.rules
// bufsat opt --rules tests/cases/rules/narrow.rules --pin third:result0=narrow --verify
// bufsat opt --rules examples/rules --pin third:arg0=bare-pointer,result0=out-param --abi - -o /dev/null
// bufsat explore --rules examples/rules/callee-frees.rules --function third
// bufsat explain --rules examples/rules/callee-frees.rules --function third --pin third:arg0=callee-frees
func.func private @third(%t: tensor<8xf32>) -> tensor<8xf32> {
  %three = arith.constant dense<3.0> : tensor<8xf32>
  %r = arith.divf %t, %three : tensor<8xf32>
  return %r : tensor<8xf32>
}

func.func @main(%t: tensor<8xf32>, %i: index) -> f32 {
  %r = call @third(%t) : (tensor<8xf32>) -> tensor<8xf32>
  %x = tensor.extract %r[%i] : tensor<8xf32>
  return %x : f32
}
