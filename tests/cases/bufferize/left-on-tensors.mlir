// bufsat opt -o /dev/null
// bufsat opt -o /dev/null --deny-warnings
func.func @first(%t: tensor<4xi32>) -> tensor<2x2xi32> {
  %a = "my.step"(%t) : (tensor<4xi32>) -> tensor<4xi32>
  %b = "my.step"(%a) : (tensor<4xi32>) -> tensor<4xi32>
  %empty = tensor.empty() : tensor<2x2xi32>
  %packed = linalg.pack %b inner_dims_pos = [0] inner_tiles = [2] into %empty : tensor<4xi32> -> tensor<2x2xi32>
  return %packed : tensor<2x2xi32>
}

func.func @second(%t: tensor<4xi32>) {
  %a = "my.step"(%t) : (tensor<4xi32>) -> tensor<4xi32>
  "my.region"() ({
  ^bb0(%inner: tensor<4xi32>):
    "my.end"() : () -> ()
  }) : () -> ()
  return
}
