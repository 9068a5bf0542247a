// bufsat opt --verify -o /dev/null
// bufsat opt --verify -o /dev/null --workspace --modify-public-functions --cost speed
// bufsat opt --verify -o /dev/null --extractor random:1
// bufsat opt --verify -o /dev/null --extractor random:2
// Each parallel iteration and each level of a recursion needs a temporary of its own.
func.func private @scaled_at(%m: memref<64xi32>, %i: index) -> i32 {
  %x = arith.index_cast %i : index to i32
  %scaled = memref.alloc() : memref<64xi32>
  linalg.fill ins(%x : i32) outs(%scaled : memref<64xi32>)
  linalg.mul ins(%scaled, %m : memref<64xi32>, memref<64xi32>) outs(%scaled : memref<64xi32>)
  %y = memref.load %scaled[%i] : memref<64xi32>
  return %y : i32
}
func.func @parallel(%m: memref<64xi32>) -> memref<3x8xi32> {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %two = arith.constant 2 : index
  %eight = arith.constant 8 : index
  %out = memref.alloc() : memref<3x8xi32>
  scf.forall (%i) in (8) {
    %x = arith.index_cast %i : index to i32
    %own = memref.alloc() : memref<64xi32>
    linalg.fill ins(%x : i32) outs(%own : memref<64xi32>)
    %y = memref.load %own[%i] : memref<64xi32>
    memref.store %y, %out[%zero, %i] : memref<3x8xi32>
  }
  scf.parallel (%i) = (%zero) to (%eight) step (%one) {
    %y = func.call @scaled_at(%m, %i) : (memref<64xi32>, index) -> i32
    memref.store %y, %out[%one, %i] : memref<3x8xi32>
  }
  affine.parallel (%i) = (0) to (8) {
    %y = func.call @scaled_at(%m, %i) : (memref<64xi32>, index) -> i32
    memref.store %y, %out[%two, %i] : memref<3x8xi32>
  }
  return %out : memref<3x8xi32>
}
func.func private @sum_below(%n: index) -> index {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %kept = memref.alloc() : memref<64xindex>
  linalg.fill ins(%n : index) outs(%kept : memref<64xindex>)
  %done = arith.cmpi eq, %n, %zero : index
  %below = scf.if %done -> index {
    scf.yield %zero : index
  } else {
    %less = arith.subi %n, %one : index
    %deeper = func.call @sum_below(%less) : (index) -> index
    scf.yield %deeper : index
  }
  %own = memref.load %kept[%n] : memref<64xindex>
  %sum = arith.addi %own, %below : index
  return %sum : index
}
func.func @recursion(%n: index) -> index {
  %sum = call @sum_below(%n) : (index) -> index
  return %sum : index
}
// The buffer that dies in one iteration is too small for the next.
func.func @growing(%t: tensor<?xi32>, %x: i32) -> tensor<?xi32> {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %own = arith.muli %t, %t : tensor<?xi32>
  %r = affine.for %i = 0 to 8 iter_args(%old = %own) -> tensor<?xi32> {
    %size = tensor.dim %old, %zero : tensor<?xi32>
    %larger = arith.addi %size, %one : index
    %new = tensor.generate %larger {
    ^bb0(%at: index):
      %wrapped = arith.remui %at, %size : index
      %y = tensor.extract %old[%wrapped] : tensor<?xi32>
      tensor.yield %y : i32
    } : tensor<?xi32>
    affine.yield %new : tensor<?xi32>
  }
  return %r : tensor<?xi32>
}
