// bufsat opt --split-input-file
// A callee frees its argument on one path, and is given new buffers and its callers' own.
func.func private @maybe_free(%m: memref<4xf32>, %c: i1) {
  scf.if %c { memref.dealloc %m : memref<4xf32> }
  return
}
func.func @ours(%c: i1) {
  %t = memref.alloc() : memref<4xf32>
  call @maybe_free(%t, %c) : (memref<4xf32>, i1) -> ()
  return
}
func.func @theirs(%m: memref<4xf32>, %c: i1) {
  call @maybe_free(%m, %c) : (memref<4xf32>, i1) -> ()
  return
}
// -----
// A callee reallocates a loop's buffer.
func.func @grow(%n: index) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %z = arith.constant 1.0 : f32
  %a = memref.alloc(%c1) : memref<?xf32>
  memref.store %z, %a[%c0] : memref<?xf32>
  %r = scf.for %i = %c1 to %n step %c1 iter_args(%b = %a) -> memref<?xf32> {
    %m = arith.addi %i, %c1 : index
    %g = func.call @re(%b, %m) : (memref<?xf32>, index) -> memref<?xf32>
    scf.yield %g : memref<?xf32>
  }
  %v = memref.load %r[%c0] : memref<?xf32>
  return %v : f32
}
func.func private @re(%b: memref<?xf32>, %n: index) -> memref<?xf32> {
  %g = memref.realloc %b(%n) : memref<?xf32> to memref<?xf32>
  return %g : memref<?xf32>
}
// -----
// The program frees a device buffer after a wait.
func.func @gpu2(%h: memref<4xf32>) {
  %t0 = gpu.wait async
  %m, %t1 = gpu.alloc async [%t0] () : memref<4xf32>
  %t2 = gpu.memcpy async [%t1] %m, %h : memref<4xf32>, memref<4xf32>
  %t3 = gpu.dealloc async [%t2] %m : memref<4xf32>
  gpu.wait [%t3]
  return
}
// -----
// An address is taken in a loop, so the buffer lasts for the iteration.
func.func private @use(!llvm.ptr)
func.func @ptr(%x: f32, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    %t = tensor.splat %x : tensor<4xf32>
    %m = bufferization.to_buffer %t : tensor<4xf32> to memref<4xf32>
    %p = memref.extract_aligned_pointer_as_index %m : memref<4xf32> -> index
    %q = arith.index_cast %p : index to i64
    %r = llvm.inttoptr %q : i64 to !llvm.ptr
    func.call @use(%r) : (!llvm.ptr) -> ()
  }
  return
}
// -----
// A buffer leaves a task as its value, and the program frees it.
func.func @val(%x: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %k, %r = async.execute -> !async.value<memref<4xf32>> {
    %m = memref.alloc() : memref<4xf32>
    linalg.fill ins(%x : f32) outs(%m : memref<4xf32>)
    async.yield %m : memref<4xf32>
  }
  %m = async.await %r : !async.value<memref<4xf32>>
  %v = memref.load %m[%c0] : memref<4xf32>
  memref.dealloc %m : memref<4xf32>
  return %v : f32
}
// -----
// Buffers of different memory spaces are not reused for each other.
func.func @space(%w: memref<4x4xf32>, %x: f32, %o: memref<4xf32>) {
  %m = memref.alloc() : memref<4xf32, 3>
  linalg.fill ins(%x : f32) outs(%m : memref<4xf32, 3>)
  %n = memref.alloc() : memref<4xf32>
  memref.copy %m, %n : memref<4xf32, 3> to memref<4xf32>
  memref.copy %n, %o : memref<4xf32> to memref<4xf32>
  %k = memref.alloc() : memref<4xf32, 1>
  linalg.add ins(%o, %o : memref<4xf32>, memref<4xf32>) outs(%k : memref<4xf32, 1>)
  %l = memref.alloc() : memref<4xf32, 2>
  linalg.add ins(%k, %k : memref<4xf32, 1>, memref<4xf32, 1>) outs(%l : memref<4xf32, 2>)
  linalg.matvec ins(%w, %l : memref<4x4xf32>, memref<4xf32, 2>) outs(%o : memref<4xf32>)
  return
}
// -----
// A public result is a global on one path.
memref.global "private" @g : memref<4xf32> = dense<1.0>
func.func @state(%c: i1) -> memref<4xf32> {
  %r = scf.if %c -> memref<4xf32> {
    %g = memref.get_global @g : memref<4xf32>
    scf.yield %g : memref<4xf32>
  } else {
    %n = memref.alloc() : memref<4xf32>
    scf.yield %n : memref<4xf32>
  }
  return %r : memref<4xf32>
}
func.func @user(%c: i1) -> f32 {
  %c0 = arith.constant 0 : index
  %r = call @state(%c) : (i1) -> memref<4xf32>
  %v = memref.load %r[%c0] : memref<4xf32>
  return %v : f32
}
// -----
// External code may use a callee's buffer until the caller's block ends.
func.func private @start(memref<4xf32>)
func.func private @wait()
func.func private @mk(%x: f32) -> memref<4xf32> {
  %m = memref.alloc() : memref<4xf32>
  linalg.fill ins(%x : f32) outs(%m : memref<4xf32>)
  call @start(%m) : (memref<4xf32>) -> ()
  return %m : memref<4xf32>
}
func.func @run(%x: f32, %c: i1) {
  %m = call @mk(%x) : (f32) -> memref<4xf32>
  cf.cond_br %c, ^a, ^b
^a:
  call @wait() : () -> ()
  cf.br ^b
^b:
  call @wait() : () -> ()
  return
}
