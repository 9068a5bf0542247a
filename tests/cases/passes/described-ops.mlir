// bufsat opt --ops tests/cases/passes/described-ops.ops
func.func @in_place(%x: tensor<4xf32>) -> f32 {
  %empty = tensor.empty() : tensor<4xf32>
  %scaled = "acme.scale"(%x, %empty) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  %sum = "acme.sum"(%scaled) : (tensor<4xf32>) -> f32
  return %sum : f32
}

// Every trip must see the same %t.
func.func @copied_in_a_loop(%x: tensor<4xf32>, %t: tensor<4xf32> {bufferization.writable = true}) {
  "acme.times"() ({
    %before = "acme.sum"(%t) : (tensor<4xf32>) -> f32
    %scaled = "acme.scale"(%x, %t) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
    %after = "acme.sum"(%scaled) : (tensor<4xf32>) -> f32
    "acme.end"() : () -> ()
  }) : () -> ()
  return
}
