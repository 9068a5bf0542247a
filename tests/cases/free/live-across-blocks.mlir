// bufsat opt
// The buffer lives through a chain, a diamond and a loop, and dies on each way out after them.
func.func @across(%c: i1, %n: index, %x: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %kept = memref.alloc() : memref<32xf32>
  linalg.fill ins(%x : f32) outs(%kept : memref<32xf32>)
  cf.br ^split
^split:
  cf.cond_br %c, ^left, ^right
^left:
  memref.store %x, %kept[%n] : memref<32xf32>
  cf.br ^join
^right:
  cf.br ^join
^join:
  cf.br ^head(%c0 : index)
^head(%i: index):
  %goes_on = arith.cmpi slt, %i, %n : index
  cf.cond_br %goes_on, ^body, ^after
^body:
  %next = arith.addi %i, %c1 : index
  cf.br ^head(%next : index)
^after:
  cf.cond_br %c, ^reads, ^leaves
^reads:
  %v = memref.load %kept[%i] : memref<32xf32>
  return %v : f32
^leaves:
  return %x : f32
}
