// bufsat opt
func.func private @external(tensor<4xi32>) -> tensor<4xi32>

func.func @argument_is_not_ours(%t: tensor<4xi32>, %x: i32, %i: index) -> i32 {
  %new = tensor.insert %x into %t[%i] : tensor<4xi32>
  %e = tensor.extract %new[%i] : tensor<4xi32>
  return %e : i32
}

func.func @argument_is_donated(%t: tensor<4xi32> {jax.buffer_donor = true}, %x: i32, %i: index, %j: index) -> i32 {
  %new = tensor.insert %x into %t[%i] : tensor<4xi32>
  %e = tensor.extract %new[%j] : tensor<4xi32>
  return %e : i32
}

func.func @results_alias_nothing(%t: tensor<4xi32>) -> (tensor<4xi32>, tensor<4xi32>, tensor<4xi32>) {
  %new = call @external(%t) : (tensor<4xi32>) -> tensor<4xi32>
  return %t, %new, %new : tensor<4xi32>, tensor<4xi32>, tensor<4xi32>
}
