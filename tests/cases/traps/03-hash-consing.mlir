// bufsat opt --verify -o /dev/null
// bufsat opt --verify -o /dev/null --workspace --modify-public-functions --cost speed
// bufsat opt --verify -o /dev/null --extractor random:1
// bufsat opt --verify -o /dev/null --extractor random:2
// Two allocations that look alike are two buffers, and so are the results of two calls.
func.func private @new() -> memref<64xi32> {
  %m = memref.alloc() : memref<64xi32>
  return %m : memref<64xi32>
}
func.func private @four() -> (memref<64xi32>, memref<64xi32>, memref<64xi32>, memref<64xi32>) {
  %a = memref.alloc() : memref<64xi32>
  %b = memref.alloc() : memref<64xi32>
  %c = call @new() : () -> memref<64xi32>
  %d = call @new() : () -> memref<64xi32>
  return %a, %b, %c, %d : memref<64xi32>, memref<64xi32>, memref<64xi32>, memref<64xi32>
}
func.func @main(%x: i32, %y: i32) -> (memref<64xi32>, memref<64xi32>, memref<64xi32>, memref<64xi32>) {
  %m:4 = call @four() : () -> (memref<64xi32>, memref<64xi32>, memref<64xi32>, memref<64xi32>)
  linalg.fill ins(%x : i32) outs(%m#0 : memref<64xi32>)
  linalg.fill ins(%y : i32) outs(%m#1 : memref<64xi32>)
  linalg.fill ins(%y : i32) outs(%m#2 : memref<64xi32>)
  linalg.fill ins(%x : i32) outs(%m#3 : memref<64xi32>)
  return %m#0, %m#1, %m#2, %m#3 : memref<64xi32>, memref<64xi32>, memref<64xi32>, memref<64xi32>
}
