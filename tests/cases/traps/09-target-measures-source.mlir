// bufsat opt --verify -o /dev/null
// The copy's target takes its size from the source, so the source cannot be built in it.
func.func @f(%rows: memref<?xi32>, %x: i32) -> memref<?xi32> {
  %c0 = arith.constant 0 : index
  %n = memref.dim %rows, %c0 : memref<?xi32>
  %built = memref.alloc(%n) : memref<?x4xi32>
  linalg.fill ins(%x : i32) outs(%built : memref<?x4xi32>)
  %flat = memref.collapse_shape %built [[0, 1]] : memref<?x4xi32> into memref<?xi32>
  %size = memref.dim %flat, %c0 : memref<?xi32>
  %both = arith.addi %size, %size : index
  %whole = memref.alloc(%both) : memref<?xi32>
  %front = memref.subview %whole[0] [%size] [1] : memref<?xi32> to memref<?xi32, strided<[1]>>
  memref.copy %flat, %front : memref<?xi32> to memref<?xi32, strided<[1]>>
  %back = memref.subview %whole[%size] [%size] [1] : memref<?xi32> to memref<?xi32, strided<[1], offset: ?>>
  linalg.fill ins(%x : i32) outs(%back : memref<?xi32, strided<[1], offset: ?>>)
  return %whole : memref<?xi32>
}
