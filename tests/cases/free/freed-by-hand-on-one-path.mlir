// bufsat opt
// A callee frees the buffer on one path, the caller on another, and nobody on the third.

func.func private @release(%buffer: memref<8xi32>) {
  memref.dealloc %buffer : memref<8xi32>
  return
}

func.func @choose(%by_callee: i1, %by_hand: i1) {
  %buffer = memref.alloc() : memref<8xi32>
  scf.if %by_callee {
    func.call @release(%buffer) : (memref<8xi32>) -> ()
  } else {
    scf.if %by_hand {
      memref.dealloc %buffer : memref<8xi32>
    }
  }
  return
}
