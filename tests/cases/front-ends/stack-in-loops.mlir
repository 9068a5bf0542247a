// bufsat opt
func.func @nested(%n: index, %wanted: i1, %out: memref<256xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    %sized = memref.alloca(%n) : memref<?xindex>
    memref.store %i, %sized[%i] : memref<?xindex>
    affine.for %j = 0 to 4 {
      scf.if %wanted {
        %window = memref.alloca() : memref<256xi32>
        %at = memref.load %sized[%i] : memref<?xindex>
        %value = arith.index_cast %at : index to i32
        linalg.fill ins(%value : i32) outs(%window : memref<256xi32>)
        linalg.add ins(%window, %out : memref<256xi32>, memref<256xi32>) outs(%out : memref<256xi32>)
      }
    }
  }
  return
}

func.func @branches(%n: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  cf.br ^again(%c0 : index)
^again(%i: index):
  %slot = memref.alloca() : memref<256xindex>
  memref.store %i, %slot[%i] : memref<256xindex>
  %same = memref.load %slot[%i] : memref<256xindex>
  %next = arith.addi %same, %c1 : index
  %more = arith.cmpi slt, %next, %n : index
  cf.cond_br %more, ^again(%next : index), ^done
^done:
  return %next : index
}

// These stay: the next iteration reads the buffer, each iteration has its own, and the scope frees it.
func.func @carried(%n: index, %first: memref<2xindex>) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %last = scf.for %i = %c0 to %n step %c1 iter_args(%before = %first) -> memref<2xindex> {
    %now = memref.alloca() : memref<2xindex>
    memref.store %i, %now[%c0] : memref<2xindex>
    %old = memref.load %before[%c0] : memref<2xindex>
    memref.store %old, %now[%c1] : memref<2xindex>
    scf.yield %now : memref<2xindex>
  }
  %r = memref.load %last[%c1] : memref<2xindex>
  return %r : index
}

func.func @parallel_or_scoped(%out: memref<4xindex>) {
  scf.forall (%i) in (4) {
    %own = memref.alloca() : memref<4xindex>
    linalg.fill ins(%i : index) outs(%own : memref<4xindex>)
    %same = memref.load %own[%i] : memref<4xindex>
    memref.store %same, %out[%i] : memref<4xindex>
  }
  affine.for %i = 0 to 4 {
    memref.alloca_scope {
      %scoped = memref.alloca() : memref<4xindex>
      linalg.fill ins(%i : index) outs(%scoped : memref<4xindex>)
      %last = affine.load %scoped[3] : memref<4xindex>
      affine.store %last, %out[%i] : memref<4xindex>
    }
  }
  return
}
