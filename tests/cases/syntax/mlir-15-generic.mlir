// bufsat opt
// Only MLIR 15 writes a function without properties.
"func.func"() ({
^bb0(%t: tensor<?xf32>, %x: f32, %i: index):
  %u = "tensor.insert"(%x, %t, %i) : (f32, tensor<?xf32>, index) -> tensor<?xf32>
  "func.return"(%u) : (tensor<?xf32>) -> ()
}) {function_type = (tensor<?xf32>, f32, index) -> tensor<?xf32>, sym_name = "set"} : () -> ()
