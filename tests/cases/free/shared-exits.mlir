// bufsat opt --buffer-deallocation-pipeline
// The exits share their deallocations: the later ones free two more buffers, and then go the same way.
func.func @early_exits(%n: index, %x: f32) -> f32 {
  %k = arith.addf %x, %x : f32
  %b0 = memref.alloc() : memref<32xf32>
  linalg.fill ins(%x : f32) outs(%b0 : memref<32xf32>)
  memref.store %k, %b0[%n] : memref<32xf32>
  %b1 = memref.alloc() : memref<32xf32>
  linalg.fill ins(%x : f32) outs(%b1 : memref<32xf32>)
  memref.store %k, %b1[%n] : memref<32xf32>
  %b2 = memref.alloc() : memref<32xf32>
  linalg.fill ins(%x : f32) outs(%b2 : memref<32xf32>)
  memref.store %k, %b2[%n] : memref<32xf32>
  %b3 = memref.alloc() : memref<32xf32>
  linalg.fill ins(%x : f32) outs(%b3 : memref<32xf32>)
  memref.store %k, %b3[%n] : memref<32xf32>
  %b4 = memref.alloc() : memref<32xf32>
  linalg.fill ins(%x : f32) outs(%b4 : memref<32xf32>)
  memref.store %k, %b4[%n] : memref<32xf32>
  %b5 = memref.alloc() : memref<32xf32>
  linalg.fill ins(%x : f32) outs(%b5 : memref<32xf32>)
  memref.store %k, %b5[%n] : memref<32xf32>
  %b6 = memref.alloc() : memref<32xf32>
  linalg.fill ins(%x : f32) outs(%b6 : memref<32xf32>)
  memref.store %k, %b6[%n] : memref<32xf32>
  %b7 = memref.alloc() : memref<32xf32>
  linalg.fill ins(%x : f32) outs(%b7 : memref<32xf32>)
  memref.store %k, %b7[%n] : memref<32xf32>
  %c0 = arith.constant 0 : index
  %is0 = arith.cmpi eq, %n, %c0 : index
  cf.cond_br %is0, ^exit0, ^next0
^exit0:
  return %k : f32
^next0:
  %c1 = arith.constant 1 : index
  %is1 = arith.cmpi eq, %n, %c1 : index
  cf.cond_br %is1, ^exit1, ^next1
^exit1:
  return %x : f32
^next1:
  %c2 = arith.constant 2 : index
  %is2 = arith.cmpi eq, %n, %c2 : index
  cf.cond_br %is2, ^exit2, ^next2
^exit2:
  return %k : f32
^next2:
  %b8 = memref.alloc() : memref<32xf32>
  linalg.fill ins(%x : f32) outs(%b8 : memref<32xf32>)
  memref.store %k, %b8[%n] : memref<32xf32>
  %b9 = memref.alloc() : memref<32xf32>
  linalg.fill ins(%x : f32) outs(%b9 : memref<32xf32>)
  memref.store %k, %b9[%n] : memref<32xf32>
  %c3 = arith.constant 3 : index
  %is3 = arith.cmpi eq, %n, %c3 : index
  cf.cond_br %is3, ^exit3, ^next3
^exit3:
  return %x : f32
^next3:
  %c4 = arith.constant 4 : index
  %is4 = arith.cmpi eq, %n, %c4 : index
  cf.cond_br %is4, ^exit4, ^next4
^exit4:
  return %k : f32
^next4:
  %c5 = arith.constant 5 : index
  %is5 = arith.cmpi eq, %n, %c5 : index
  cf.cond_br %is5, ^exit5, ^next5
^exit5:
  return %x : f32
^next5:
  %v0 = memref.load %b0[%c0] : memref<32xf32>
  %s0 = arith.addf %x, %v0 : f32
  %v1 = memref.load %b1[%c0] : memref<32xf32>
  %s1 = arith.addf %s0, %v1 : f32
  %v2 = memref.load %b2[%c0] : memref<32xf32>
  %s2 = arith.addf %s1, %v2 : f32
  %v3 = memref.load %b3[%c0] : memref<32xf32>
  %s3 = arith.addf %s2, %v3 : f32
  %v4 = memref.load %b4[%c0] : memref<32xf32>
  %s4 = arith.addf %s3, %v4 : f32
  %v5 = memref.load %b5[%c0] : memref<32xf32>
  %s5 = arith.addf %s4, %v5 : f32
  %v6 = memref.load %b6[%c0] : memref<32xf32>
  %s6 = arith.addf %s5, %v6 : f32
  %v7 = memref.load %b7[%c0] : memref<32xf32>
  %s7 = arith.addf %s6, %v7 : f32
  %v8 = memref.load %b8[%c0] : memref<32xf32>
  %s8 = arith.addf %s7, %v8 : f32
  %v9 = memref.load %b9[%c0] : memref<32xf32>
  %s9 = arith.addf %s8, %v9 : f32
  return %s9 : f32
}

func.func @main() -> (f32, f32, f32) {
  %x = arith.constant 1.5 : f32
  %c1 = arith.constant 1 : index
  %r1 = call @early_exits(%c1, %x) : (index, f32) -> f32
  %c4 = arith.constant 4 : index
  %r4 = call @early_exits(%c4, %x) : (index, f32) -> f32
  %c9 = arith.constant 9 : index
  %r9 = call @early_exits(%c9, %x) : (index, f32) -> f32
  return %r1, %r4, %r9 : f32, f32, f32
}
