// bufsat opt
// The result is copied so that the caller always owns it. The copy has the strictest alignment of any path.

memref.global "private" constant @table : memref<8xi32> = dense<3>

func.func @pick(%wide: i1, %new: i1, %x: i32) -> memref<8xi32> {
  cf.cond_br %wide, ^aligned, ^plain
^aligned:
  %a = memref.alloc() {alignment = 128} : memref<8xi32>
  linalg.fill ins(%x : i32) outs(%a : memref<8xi32>)
  return %a : memref<8xi32>
^plain:
  %r = scf.if %new -> memref<8xi32> {
    %b = memref.alloc() : memref<8xi32>
    linalg.fill ins(%x : i32) outs(%b : memref<8xi32>)
    scf.yield %b : memref<8xi32>
  } else {
    %table = memref.get_global @table : memref<8xi32>
    scf.yield %table : memref<8xi32>
  }
  return %r : memref<8xi32>
}
