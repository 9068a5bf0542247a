// bufsat opt --workspace --modify-public-functions
// Buffers with a layout or a large alignment are in the workspace too, and a callee's alignment reaches the entry point.
func.func private @inner(%x: f32, %i: index) -> f32 {
  %odd = memref.alloc() : memref<17xi8>
  %page = memref.alloc() {alignment = 256} : memref<17xf32>
  %sure = memref.assume_alignment %page, 256 : memref<17xf32>
  %byte = arith.index_cast %i : index to i8
  linalg.fill ins(%byte : i8) outs(%odd : memref<17xi8>)
  linalg.fill ins(%x : f32) outs(%sure : memref<17xf32>)
  %a = memref.load %sure[%i] : memref<17xf32>
  %b = memref.load %odd[%i] : memref<17xi8>
  %c = arith.sitofp %b : i8 to f32
  %sum = arith.addf %a, %c : f32
  return %sum : f32
}
func.func @main(%x: f32, %i: index) -> f32 {
  %c1 = arith.constant 1 : index
  %rows = arith.addi %i, %c1 : index
  %padded = memref.alloc(%rows) : memref<?x3xf32, strided<[4, 1], offset: 2>>
  %columns = memref.alloc() : memref<17x2xf32, affine_map<(i, j) -> (i + j * 17)>>
  linalg.fill ins(%x : f32) outs(%padded : memref<?x3xf32, strided<[4, 1], offset: 2>>)
  linalg.fill ins(%x : f32) outs(%columns : memref<17x2xf32, affine_map<(i, j) -> (i + j * 17)>>)
  %y = arith.negf %x : f32
  %a = call @inner(%y, %i) : (f32, index) -> f32
  %b = memref.load %padded[%i, %c1] : memref<?x3xf32, strided<[4, 1], offset: 2>>
  %c = memref.load %columns[%i, %c1] : memref<17x2xf32, affine_map<(i, j) -> (i + j * 17)>>
  %ab = arith.addf %a, %b : f32
  %sum = arith.addf %ab, %c : f32
  return %sum : f32
}
// So is what an external function uses only during its call, at the alignment that it may count on.
func.func private @kernel(memref<3xf32> {llvm.nocapture}, memref<3xf32> {llvm.nocapture, llvm.align = 128})
func.func private @passes_on(%a: memref<3xf32>, %b: memref<3xf32>) {
  call @kernel(%a, %b) : (memref<3xf32>, memref<3xf32>) -> ()
  return
}
func.func @lends(%x: f32) {
  %a = memref.alloc() : memref<3xf32>
  %b = memref.alloc() {alignment = 128} : memref<3xf32>
  linalg.fill ins(%x : f32) outs(%a : memref<3xf32>)
  linalg.exp ins(%a : memref<3xf32>) outs(%b : memref<3xf32>)
  call @passes_on(%a, %b) : (memref<3xf32>, memref<3xf32>) -> ()
  return
}
