// bufsat opt
// Only the part of a buffer that is used is allocated.

func.func @row_by_row(%x: memref<64xf32>, %sum: memref<f32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c100 = arith.constant 100 : index
  %all = memref.alloc() : memref<100x64xf32>
  scf.for %i = %c0 to %c100 step %c1 {
    %row = memref.subview %all[%i, 0] [1, 64] [1, 1] : memref<100x64xf32> to memref<64xf32, strided<[1], offset: ?>>
    linalg.exp ins(%x : memref<64xf32>) outs(%row : memref<64xf32, strided<[1], offset: ?>>)
    linalg.dot ins(%row, %x : memref<64xf32, strided<[1], offset: ?>>, memref<64xf32>) outs(%sum : memref<f32>)
  }
  memref.dealloc %all : memref<100x64xf32>
  return
}

func.func @box(%x: memref<4x8xf32>, %j: index, %n: index) -> (f32, f32) {
  %c11 = arith.constant 11 : index
  %c13 = arith.constant 13 : index
  %c14 = arith.constant 14 : index
  %rows = arith.addi %n, %c14 : index
  %all = memref.alloc(%rows) : memref<?x8xf32>
  %part = memref.subview %all[10, 0] [4, 8] [1, 1] : memref<?x8xf32> to memref<4x8xf32, strided<[8, 1], offset: 80>>
  linalg.exp ins(%x : memref<4x8xf32>) outs(%part : memref<4x8xf32, strided<[8, 1], offset: 80>>)
  %a = memref.load %all[%c11, %j] : memref<?x8xf32>
  %b = memref.load %all[%c13, %j] : memref<?x8xf32>
  memref.dealloc %all : memref<?x8xf32>
  return %a, %b : f32, f32
}

// The second slice reads what the first wrote, so they stay in one buffer, which ends where they do.
func.func @overlapping(%x: memref<32xf32>, %y: memref<24xf32>) {
  %all = memref.alloc() : memref<100xf32>
  %written = memref.subview %all[4] [32] [1] : memref<100xf32> to memref<32xf32, strided<[1], offset: 4>>
  linalg.exp ins(%x : memref<32xf32>) outs(%written : memref<32xf32, strided<[1], offset: 4>>)
  %read = memref.subview %all[8] [24] [1] : memref<100xf32> to memref<24xf32, strided<[1], offset: 8>>
  linalg.exp ins(%read : memref<24xf32, strided<[1], offset: 8>>) outs(%y : memref<24xf32>)
  memref.dealloc %all : memref<100xf32>
  return
}

// It stays whole: each iteration reads the row of the one before.
func.func @carried(%x: memref<64xf32>, %sum: memref<f32>) {
  %c1 = arith.constant 1 : index
  %c100 = arith.constant 100 : index
  %all = memref.alloc() : memref<100x64xf32>
  %first = memref.subview %all[0, 0] [1, 64] [1, 1] : memref<100x64xf32> to memref<64xf32, strided<[1]>>
  linalg.exp ins(%x : memref<64xf32>) outs(%first : memref<64xf32, strided<[1]>>)
  scf.for %i = %c1 to %c100 step %c1 {
    %h = arith.subi %i, %c1 : index
    %last = memref.subview %all[%h, 0] [1, 64] [1, 1] : memref<100x64xf32> to memref<64xf32, strided<[1], offset: ?>>
    %row = memref.subview %all[%i, 0] [1, 64] [1, 1] : memref<100x64xf32> to memref<64xf32, strided<[1], offset: ?>>
    linalg.tanh ins(%last : memref<64xf32, strided<[1], offset: ?>>) outs(%row : memref<64xf32, strided<[1], offset: ?>>)
    linalg.dot ins(%row, %x : memref<64xf32, strided<[1], offset: ?>>, memref<64xf32>) outs(%sum : memref<f32>)
  }
  memref.dealloc %all : memref<100x64xf32>
  return
}
