// bufsat opt -promote-buffers-to-stack=max-alloc-size-in-bytes=64 --print lossless
func.func private @same(%m: memref<2xf32>) -> memref<2xf32> {
  return %m : memref<2xf32>
}

func.func @f(%c: i1, %n: index, %any: memref<*xf32>) -> memref<2xf32> {
  %fits = memref.alloc() : memref<16xf32>
  %too_large = memref.alloc() : memref<17xf32>
  %rank = memref.rank %any : memref<*xf32>
  %shape = memref.alloc(%rank) : memref<?xindex>
  %unbounded = memref.alloc(%n) : memref<?xindex>
  %freed = memref.alloc() : memref<2xf32>
  memref.dealloc %freed : memref<2xf32>
  scf.if %c {
    %conditional = memref.alloc() : memref<2xf32>
  }
  scf.for %i = %rank to %n step %rank {
    %repeated = memref.alloc() : memref<2xf32>
  }
  %kept = memref.alloca_scope -> memref<2xf32> {
    %leaves_its_scope = memref.alloc() : memref<2xf32>
    memref.alloca_scope.return %leaves_its_scope : memref<2xf32>
  }
  %returned = memref.alloc() : memref<2xf32>
  %r = call @same(%returned) : (memref<2xf32>) -> memref<2xf32>
  return %r : memref<2xf32>
}
