// bufsat opt --buffer-deallocation-pipeline
// The caller must own a buffer of this layout, to which no plain allocation can be cast.
func.func @odd(%x: memref<8xi32>) -> memref<4xi32, strided<[2], offset: 1>> {
  %odd = memref.subview %x[1] [4] [2] : memref<8xi32> to memref<4xi32, strided<[2], offset: 1>>
  return %odd : memref<4xi32, strided<[2], offset: 1>>
}

func.func @first_odd(%x: memref<8xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %odd = call @odd(%x) : (memref<8xi32>) -> memref<4xi32, strided<[2], offset: 1>>
  %first = memref.load %odd[%c0] : memref<4xi32, strided<[2], offset: 1>>
  return %first : i32
}
