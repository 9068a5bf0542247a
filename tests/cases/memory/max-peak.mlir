// bufsat opt --max-peak 100000
// bufsat opt --max-peak 8192
// bufsat opt --max-peak 8191
// bufsat opt --max-peak 8191 --workspace --modify-public-functions
// Out of the loop, all three buffers are held at once. Only two are live together.
func.func @main(%x: f32, %i: index) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c9 = arith.constant 9 : index
  %r = scf.for %k = %c0 to %c9 step %c1 iter_args(%sum = %x) -> f32 {
    %a = memref.alloc() : memref<1024xf32>
    linalg.fill ins(%sum : f32) outs(%a : memref<1024xf32>)
    %b = memref.alloc() : memref<1024xi32>
    linalg.copy ins(%a : memref<1024xf32>) outs(%b : memref<1024xi32>)
    %c = memref.alloc() : memref<1024xf16>
    linalg.copy ins(%b : memref<1024xi32>) outs(%c : memref<1024xf16>)
    %h = memref.load %c[%i] : memref<1024xf16>
    %y = arith.extf %h : f16 to f32
    scf.yield %y : f32
  }
  return %r : f32
}
