// bufsat run --entry uninitialised_buffer
// bufsat run --entry uninitialised_tensor
// bufsat run --entry past_the_end_of_a_view
// bufsat run --entry view_past_the_end
// bufsat run --entry base_of_an_empty_buffer
// bufsat run --entry write_to_a_constant
// bufsat run --entry cast_to_another_size
// bufsat run --entry cast_to_another_layout
// bufsat run --entry division_by_zero
memref.global "private" constant @table : memref<2xi32> = dense<[1, 2]>
func.func @uninitialised_buffer() -> i32 {
  %a = memref.alloc() : memref<i32>
  %b = memref.alloc() : memref<i32>
  memref.copy %a, %b : memref<i32> to memref<i32>
  %x = memref.load %b[] : memref<i32>
  return %x : i32
}
func.func @uninitialised_tensor() -> i32 {
  %t = tensor.empty() : tensor<i32>
  %x = tensor.extract %t[] : tensor<i32>
  return %x : i32
}
func.func @past_the_end_of_a_view() {
  %x = arith.constant 1 : i32
  %two = arith.constant 2 : index
  %a = memref.alloca() : memref<8xi32>
  %view = memref.subview %a[0] [2] [1] : memref<8xi32> to memref<2xi32, strided<[1]>>
  memref.store %x, %view[%two] : memref<2xi32, strided<[1]>>
  return
}
func.func @view_past_the_end() {
  %six = arith.constant 6 : index
  %a = memref.alloca() : memref<8xi32>
  %view = memref.subview %a[%six] [4] [1] : memref<8xi32> to memref<4xi32, strided<[1], offset: ?>>
  return
}
func.func @base_of_an_empty_buffer() -> i32 {
  %a = memref.alloca() : memref<0xi32>
  %base, %rest:3 = memref.extract_strided_metadata %a : memref<0xi32> -> memref<i32>, index, index, index
  %x = memref.load %base[] : memref<i32>
  return %x : i32
}
func.func @write_to_a_constant() {
  %x = arith.constant 1 : i32
  %table = memref.get_global @table : memref<2xi32>
  linalg.fill ins(%x : i32) outs(%table : memref<2xi32>)
  return
}
func.func @cast_to_another_size() {
  %a = memref.alloca() : memref<4xi32>
  %any = memref.cast %a : memref<4xi32> to memref<?xi32>
  %eight = memref.cast %any : memref<?xi32> to memref<8xi32>
  return
}
func.func @cast_to_another_layout() {
  %one = arith.constant 1 : index
  %a = memref.alloca() : memref<8xi32>
  %view = memref.subview %a[%one] [4] [1] : memref<8xi32> to memref<4xi32, strided<[1], offset: ?>>
  %plain = memref.cast %view : memref<4xi32, strided<[1], offset: ?>> to memref<4xi32>
  return
}
func.func @division_by_zero() -> i32 {
  %zero = arith.constant 0 : i32
  %x = arith.divsi %zero, %zero : i32
  return %x : i32
}
