// bufsat opt --verify -o /dev/null
// bufsat opt --verify -o /dev/null --workspace --modify-public-functions --cost speed
// bufsat opt --verify -o /dev/null --extractor random:1
// bufsat opt --verify -o /dev/null --extractor random:3
// Each result could take the place of the parameter, and not both.
func.func private @both(%t: tensor<64xi32>) -> (tensor<64xi32>, tensor<64xi32>) {
  %empty = tensor.empty() : tensor<64xi32>
  %r:2 = linalg.generic {
      indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
      iterator_types = ["parallel"]} ins(%t : tensor<64xi32>) outs(%empty, %empty : tensor<64xi32>, tensor<64xi32>) {
  ^bb0(%x: i32, %unused: i32, %ignored: i32):
    %sum = arith.addi %x, %x : i32
    %product = arith.muli %x, %x : i32
    linalg.yield %sum, %product : i32, i32
  } -> (tensor<64xi32>, tensor<64xi32>)
  return %r#0, %r#1 : tensor<64xi32>, tensor<64xi32>
}
func.func @one_parameter(%t: tensor<64xi32>) -> (tensor<64xi32>, tensor<64xi32>) {
  %own = arith.addi %t, %t : tensor<64xi32>
  %r:2 = call @both(%own) : (tensor<64xi32>) -> (tensor<64xi32>, tensor<64xi32>)
  return %r#0, %r#1 : tensor<64xi32>, tensor<64xi32>
}
// Each result could be recomputed from the other, and not both.
func.func private @twins(%t: tensor<64xi32>) -> (tensor<64xi32>, tensor<64xi32>) {
  %empty = tensor.empty() : tensor<64xi32>
  %square = linalg.mul ins(%t, %t : tensor<64xi32>, tensor<64xi32>) outs(%empty : tensor<64xi32>) -> tensor<64xi32>
  return %square, %square : tensor<64xi32>, tensor<64xi32>
}
func.func @each_other(%t: tensor<64xi32>, %i: index) -> (i32, i32) {
  %r:2 = call @twins(%t) : (tensor<64xi32>) -> (tensor<64xi32>, tensor<64xi32>)
  %x = tensor.extract %r#0[%i] : tensor<64xi32>
  %y = tensor.extract %r#1[%i] : tensor<64xi32>
  return %x, %y : i32, i32
}
