// bufsat opt --one-shot-bufferize="bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map allow-return-allocs-from-loops"
func.func private @twice() -> (tensor<2xi32>, tensor<2xi32>) {
  %x = arith.constant 1 : i32
  %t = tensor.splat %x : tensor<2xi32>
  return %t, %t : tensor<2xi32>, tensor<2xi32>
}

func.func private @table() -> tensor<2xi32> {
  %t = arith.constant dense<[1, 2]> : tensor<2xi32>
  return %t : tensor<2xi32>
}

func.func @results_alias_each_other(%x: i32, %i: index) -> (i32, tensor<2xi32>) {
  %a, %b = call @twice() : () -> (tensor<2xi32>, tensor<2xi32>)
  %new = tensor.insert %x into %a[%i] : tensor<2xi32>
  %old = tensor.extract %b[%i] : tensor<2xi32>
  return %old, %new : i32, tensor<2xi32>
}

func.func @result_is_a_constant(%x: i32, %i: index) -> tensor<2xi32> {
  %t = call @table() : () -> tensor<2xi32>
  %new = tensor.insert %x into %t[%i] : tensor<2xi32>
  return %new : tensor<2xi32>
}
