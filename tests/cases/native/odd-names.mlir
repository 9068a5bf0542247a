// bufsat opt --c-header -
// No name is code in C: a keyword, a name that ends a comment, two that differ in case or punctuation, and `main`.
func.func @int(%struct: i32) -> i32 {
  return %struct : i32
}
func.func @"*/ #error /* ??/"(%x: memref<2xf32>) -> f32 {
  %c1 = arith.constant 1 : index
  %r = memref.load %x[%c1] : memref<2xf32>
  return %r : f32
}
func.func @a.b() -> i8 {
  %r = arith.constant -1 : i8
  return %r : i8
}
func.func @a_b(%x: memref<f64>) -> i1 {
  %r = arith.constant true
  return %r : i1
}
func.func @A_B(%x: memref<3xf64>) {
  return
}
func.func @"größe\0A"() -> index {
  %r = arith.constant 7 : index
  return %r : index
}
func.func @main() -> f64 {
  %r = arith.constant 2.5 : f64
  return %r : f64
}
