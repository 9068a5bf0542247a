// bufsat opt -buffer-loop-hoisting --print lossless
func.func private @borrows(%m: memref<2xf32>) {
  return
}

func.func private @frees(%m: memref<2xf32>) {
  memref.dealloc %m : memref<2xf32>
  return
}

func.func @as_far_as_sizes_allow(%n: index, %one: index) {
  scf.for %i = %one to %n step %one {
    scf.for %j = %one to %n step %one {
      %stack = memref.alloca() : memref<2xf32>
      %row = memref.alloc(%i) : memref<?xf32>
      %cell = memref.alloc(%j) : memref<?xf32>
    }
  }
  return
}

func.func @the_free_moves_too(%n: index, %one: index) {
  scf.for %i = %one to %n step %one {
    %a = memref.alloc() : memref<2xf32>
    func.call @borrows(%a) : (memref<2xf32>) -> ()
    memref.dealloc %a : memref<2xf32>
  }
  return
}

func.func @all_stay(%n: index, %one: index, %c: i1, %first: memref<2xf32>, %box: memref<?xmemref<2xf32>>) {
  %last = scf.for %i = %one to %n step %one iter_args(%old = %first) -> memref<2xf32> {
    %given = memref.alloc() : memref<2xf32>
    func.call @frees(%given) : (memref<2xf32>) -> ()
    %stored = memref.alloc() : memref<2xf32>
    memref.store %stored, %box[%i] : memref<?xmemref<2xf32>>
    %yielded = memref.alloc() : memref<2xf32>
    scf.yield %yielded : memref<2xf32>
  }
  scf.while (%old = %first) : (memref<2xf32>) -> () {
    scf.condition(%c)
  } do {
    %carried = memref.alloc() : memref<2xf32>
    scf.yield %carried : memref<2xf32>
  }
  scf.forall (%i) in (%n) {
    %private = memref.alloc() : memref<2xf32>
  }
  return
}
