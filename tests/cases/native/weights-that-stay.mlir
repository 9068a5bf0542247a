// bufsat opt --weights /dev/null --weights-threshold 8
// A constant stays if no parameter can reach one of its uses, or if its bytes are not in the file.
func.func private @callee(%i: index) -> i32 {
  %t = arith.constant dense<[1, 2]> : tensor<2xi32>
  %r = tensor.extract %t[%i] : tensor<2xi32>
  return %r : i32
}
func.func private @addressed(%i: index) -> i32 {
  %r = call @callee(%i) : (index) -> i32
  return %r : i32
}
func.func @main(%i: index) -> (i32, f32) {
  %f = constant @addressed : (index) -> i32
  %r = call_indirect %f(%i) : (index) -> i32
  %t = arith.constant dense_resource<__elided__> : tensor<2xf32>
  %x = tensor.extract %t[%i] : tensor<2xf32>
  return %r, %x : i32, f32
}
