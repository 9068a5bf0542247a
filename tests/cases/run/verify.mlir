// bufsat opt --verify --max-steps 1000 -o /dev/null
func.func private @elsewhere(f32) -> f32
func.func @runs(%t: tensor<?xf32>) -> tensor<?xf32> {
  %twice = arith.addf %t, %t : tensor<?xf32>
  return %twice : tensor<?xf32>
}
func.func @calls_an_external_function(%x: f32) -> f32 {
  %y = call @elsewhere(%x) : (f32) -> f32
  return %y : f32
}
func.func @has_an_unknown_op() {
  "other.op"() : () -> ()
  return
}
func.func @never_ends() {
  cf.br ^again
^again:
  cf.br ^again
}
func.func @is_wrong_already(%t: tensor<4xf32>) -> f32 {
  %nine = arith.constant 9 : index
  %x = tensor.extract %t[%nine] : tensor<4xf32>
  return %x : f32
}
func.func @sometimes_has_an_unknown_op(%flag: i1) {
  scf.if %flag {
    "other.op"() : () -> ()
  }
  return
}
func.func @needs_an_element(%t: tensor<?xf32>) -> f32 {
  %first = arith.constant 0 : index
  %x = tensor.extract %t[%first] : tensor<?xf32>
  return %x : f32
}
