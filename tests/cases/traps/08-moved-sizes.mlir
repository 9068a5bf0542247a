// bufsat opt --verify -o /dev/null
// bufsat opt --verify -o /dev/null --workspace --modify-public-functions --cost speed
// bufsat opt --verify -o /dev/null --extractor random:1
// bufsat opt --verify -o /dev/null --extractor random:2
// Each size is valid only inside its loop, which may not run.
func.func @negative(%n: index, %x: i32) -> i32 {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %r = scf.for %i = %zero to %n step %one iter_args(%so_far = %x) -> i32 {
    %twice = arith.addi %n, %n : index
    %size = arith.subi %twice, %one : index
    %m = memref.alloc(%size) : memref<?xi32>
    linalg.fill ins(%so_far : i32) outs(%m : memref<?xi32>)
    %last = arith.subi %size, %one : index
    %y = memref.load %m[%last] : memref<?xi32>
    %next = arith.addi %y, %y : i32
    scf.yield %next : i32
  }
  return %r : i32
}
func.func @division(%n: index, %x: i32) -> i32 {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %r = scf.for %i = %zero to %n step %one iter_args(%so_far = %x) -> i32 {
    %many = arith.constant 64 : index
    %size = arith.divui %many, %n : index
    %m = memref.alloc(%size) : memref<?xi32>
    linalg.fill ins(%so_far : i32) outs(%m : memref<?xi32>)
    %last = arith.subi %size, %one : index
    %y = memref.load %m[%last] : memref<?xi32>
    %next = arith.addi %y, %y : i32
    scf.yield %next : i32
  }
  return %r : i32
}
func.func @in_memory(%n: index, %x: i32, %cell: memref<index>) -> i32 {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %r = scf.for %i = %zero to %n step %one iter_args(%so_far = %x) -> i32 {
    %old = memref.load %cell[] : memref<index>
    %size = arith.addi %old, %one : index
    memref.store %size, %cell[] : memref<index>
    %m = memref.alloc(%size) : memref<?xi32>
    linalg.fill ins(%so_far : i32) outs(%m : memref<?xi32>)
    %last = arith.subi %size, %one : index
    %y = memref.load %m[%last] : memref<?xi32>
    %next = arith.addi %y, %y : i32
    scf.yield %next : i32
  }
  return %r : i32
}
