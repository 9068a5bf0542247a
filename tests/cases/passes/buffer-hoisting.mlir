// bufsat opt -buffer-hoisting --print lossless
func.func @both_arms_move_above_the_branch(%c: i1, %n: index) -> memref<?xf32> {
  %r = scf.if %c -> memref<?xf32> {
    %a = memref.alloc(%n) : memref<?xf32>
    scf.yield %a : memref<?xf32>
  } else {
    %unused = memref.alloc() : memref<2xf32>
    %twice = arith.addi %n, %n : index
    %sized_here = memref.alloc(%twice) : memref<?xf32>
    scf.yield %sized_here : memref<?xf32>
  }
  return %r : memref<?xf32>
}

func.func @moves_to_the_dominator(%c: i1, %other: memref<2xf32>) -> memref<2xf32> {
  cf.cond_br %c, ^make, ^join(%other : memref<2xf32>)
^make:
  %a = memref.alloc() : memref<2xf32>
  cf.br ^join(%a : memref<2xf32>)
^join(%r: memref<2xf32>):
  return %r : memref<2xf32>
}

// Each trip needs a buffer of its own.
func.func @stays_in_a_cycle(%c: i1, %first: memref<2xf32>) {
  cf.br ^loop(%first : memref<2xf32>)
^loop(%old: memref<2xf32>):
  cf.cond_br %c, ^body, ^exit
^body:
  %new = memref.alloc() : memref<2xf32>
  memref.copy %old, %new : memref<2xf32> to memref<2xf32>
  cf.br ^loop(%new : memref<2xf32>)
^exit:
  return
}

// One of the two would leak.
func.func @stays_if_freed_through_the_join(%c: i1) {
  %r = scf.if %c -> memref<2xf32> {
    %a = memref.alloc() : memref<2xf32>
    scf.yield %a : memref<2xf32>
  } else {
    %b = memref.alloc() : memref<2xf32>
    scf.yield %b : memref<2xf32>
  }
  memref.dealloc %r : memref<2xf32>
  return
}
