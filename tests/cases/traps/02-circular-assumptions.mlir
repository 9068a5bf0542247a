// bufsat opt --verify -o /dev/null
// bufsat opt --verify -o /dev/null --workspace --modify-public-functions --cost speed
// bufsat opt --verify -o /dev/null --extractor random:1
// bufsat opt --verify -o /dev/null --extractor random:2
// The result is the first argument only while the recursive call is assumed not to return.
func.func private @swapping(%a: memref<64xi32>, %b: memref<64xi32>, %n: index) -> memref<64xi32> {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %done = arith.cmpi eq, %n, %zero : index
  %r = scf.if %done -> memref<64xi32> {
    scf.yield %a : memref<64xi32>
  } else {
    %less = arith.subi %n, %one : index
    %deeper = func.call @swapping(%b, %a, %less) : (memref<64xi32>, memref<64xi32>, index) -> memref<64xi32>
    scf.yield %deeper : memref<64xi32>
  }
  return %r : memref<64xi32>
}
func.func private @trusting(%a: memref<64xi32>, %b: memref<64xi32>, %n: index) -> memref<64xi32> {
  %r = call @swapping(%a, %b, %n) : (memref<64xi32>, memref<64xi32>, index) -> memref<64xi32>
  return %r : memref<64xi32>
}
func.func @recursion(%a: memref<64xi32>, %b: memref<64xi32>, %n: index) {
  %x = arith.constant 99 : i32
  %r = call @trusting(%a, %b, %n) : (memref<64xi32>, memref<64xi32>, index) -> memref<64xi32>
  memref.store %x, %r[%n] : memref<64xi32>
  return
}
// The cast says nothing about the size outside its branch.
func.func private @doubled(%t: tensor<?xi32>) -> tensor<?xi32> {
  %zero = arith.constant 0 : index
  %four = arith.constant 4 : index
  %size = tensor.dim %t, %zero : tensor<?xi32>
  %is_four = arith.cmpi eq, %size, %four : index
  %same = scf.if %is_four -> tensor<?xi32> {
    %known = tensor.cast %t : tensor<?xi32> to tensor<4xi32>
    %any = tensor.cast %known : tensor<4xi32> to tensor<?xi32>
    scf.yield %any : tensor<?xi32>
  } else {
    scf.yield %t : tensor<?xi32>
  }
  %empty = tensor.empty(%size) : tensor<?xi32>
  %sum = linalg.add ins(%same, %t : tensor<?xi32>, tensor<?xi32>) outs(%empty : tensor<?xi32>) -> tensor<?xi32>
  return %sum : tensor<?xi32>
}
func.func @guarded_cast(%t: tensor<?xi32>) -> tensor<?xi32> {
  %r = call @doubled(%t) : (tensor<?xi32>) -> tensor<?xi32>
  return %r : tensor<?xi32>
}
