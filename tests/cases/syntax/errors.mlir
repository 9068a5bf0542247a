// bufsat opt --split-input-file
func.func @syntax(%x: f32) -> f32 {
  %y = arith.addf %x %x : f32
  return %y : f32
}
// -----
func.func @undefined() -> f32 {
  return %nowhere : f32
}
// -----
func.func private @callee(tensor<4xf32>) -> f32
func.func @mismatched_call(%t: tensor<8xf32>) -> f32 {
  %r = call @callee(%t) : (tensor<8xf32>) -> f32
  return %r : f32
}
// -----
func.func private @callee()
func.func @misspelt_callee() {
  call @calee() : () -> ()
  return
}
// -----
func.func private @callee()
func.func @function_value() {
  %f = constant @callee : (index) -> ()
  return
}
// -----
func.func @misspelt_op(%t: tensor<4xf32>, %i: index) -> f32 {
  %x = tensor.extrakt %t[%i] : tensor<4xf32>
  return %x : f32
}
// -----
func.func @wrong_type(%x: f32) -> i32 {
  %y = arith.addi %x, %x : i32
  return %y : i32
}
// -----
func.func @defined_twice(%x: f32) {
  %x = arith.constant 1.0 : f32
  return
}
// -----
func.func @not_on_every_path(%c: i1) -> i32 {
  cf.cond_br %c, ^set, ^done
^set:
  %x = arith.constant 1 : i32
  cf.br ^done
^done:
  return %x : i32
}
// -----
func.func @slice(%t: tensor<8xf32>) {
  %s = tensor.extract_slice %t[0] [4] [1] : tensor<8xf32> to tensor<5xf32>
  return
}
// -----
func.func @too_few_elements() {
  %t = arith.constant dense<[1, 2, 3]> : tensor<4xi32>
  return
}
// -----
func.func @no_terminator() {
  %x = arith.constant 1 : i32
}
// -----
func.func @unclosed() {
  return
