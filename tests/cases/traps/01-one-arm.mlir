// bufsat opt --verify -o /dev/null
// bufsat opt --verify -o /dev/null --workspace --modify-public-functions --cost speed
// bufsat opt --verify -o /dev/null --extractor random:1
// bufsat opt --verify -o /dev/null --extractor random:2
// Only one arm of each result is the argument.
func.func private @branch(%a: memref<64xi32>, %b: memref<64xi32>, %c: i1) -> memref<64xi32> {
  %r = scf.if %c -> memref<64xi32> { scf.yield %a : memref<64xi32> } else { scf.yield %b : memref<64xi32> }
  return %r : memref<64xi32>
}
func.func private @early(%t: tensor<64xi32>, %c: i1) -> tensor<64xi32> {
  cf.cond_br %c, ^same, ^new
^same:
  return %t : tensor<64xi32>
^new:
  %empty = tensor.empty() : tensor<64xi32>
  %square = linalg.mul ins(%t, %t : tensor<64xi32>, tensor<64xi32>) outs(%empty : tensor<64xi32>) -> tensor<64xi32>
  return %square : tensor<64xi32>
}
func.func private @carried(%a: memref<64xi32>, %b: memref<64xi32>, %n: index) -> memref<64xi32> {
  %r = affine.for %i = 0 to %n iter_args(%x = %a) -> memref<64xi32> { affine.yield %b : memref<64xi32> }
  return %r : memref<64xi32>
}
func.func @main(%a: memref<64xi32>, %b: memref<64xi32>, %t: tensor<64xi32>, %c: i1, %n: index) -> (tensor<64xi32>, i32, i32) {
  %either = call @branch(%a, %b, %c) : (memref<64xi32>, memref<64xi32>, i1) -> memref<64xi32>
  %last = call @carried(%a, %b, %n) : (memref<64xi32>, memref<64xi32>, index) -> memref<64xi32>
  %r = call @early(%t, %c) : (tensor<64xi32>, i1) -> tensor<64xi32>
  %x = memref.load %either[%n] : memref<64xi32>
  %y = memref.load %last[%n] : memref<64xi32>
  return %r, %x, %y : tensor<64xi32>, i32, i32
}
