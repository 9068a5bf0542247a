// bufsat opt --verify -o /dev/null
// bufsat opt --verify -o /dev/null --workspace --modify-public-functions --cost speed
// bufsat opt --verify -o /dev/null --extractor random:1
// bufsat opt --verify -o /dev/null --extractor random:2
#same = affine_map<(i) -> (i)>
#reversed = affine_map<(i) -> (63 - i)>
memref.global "private" @state : memref<64xi32> = dense<3>
func.func private @step(%a: tensor<64xi32>, %b: tensor<64xi32>) -> tensor<64xi32> {
  %empty = tensor.empty() : tensor<64xi32>
  %r = linalg.generic {indexing_maps = [#same, #reversed, #same], iterator_types = ["parallel"]}
      ins(%a, %b : tensor<64xi32>, tensor<64xi32>) outs(%empty : tensor<64xi32>) {
  ^bb0(%x: i32, %y: i32, %unused: i32):
    %z = arith.subi %x, %y : i32
    linalg.yield %z : i32
  } -> tensor<64xi32>
  return %r : tensor<64xi32>
}
func.func @constant(%t: tensor<64xi32>) -> tensor<64xi32> {
  %ones = arith.constant dense<1> : tensor<64xi32>
  %r = call @step(%ones, %t) : (tensor<64xi32>, tensor<64xi32>) -> tensor<64xi32>
  return %r : tensor<64xi32>
}
func.func @passed_twice(%t: tensor<64xi32>) -> tensor<64xi32> {
  %own = arith.muli %t, %t : tensor<64xi32>
  %r = call @step(%own, %own) : (tensor<64xi32>, tensor<64xi32>) -> tensor<64xi32>
  return %r : tensor<64xi32>
}
func.func @live_through_a_slice(%t: tensor<64xi32>) -> (tensor<64xi32>, tensor<4xi32>) {
  %own = arith.muli %t, %t : tensor<64xi32>
  %part = tensor.extract_slice %own[2] [4] [1] : tensor<64xi32> to tensor<4xi32>
  %r = call @step(%own, %t) : (tensor<64xi32>, tensor<64xi32>) -> tensor<64xi32>
  return %r, %part : tensor<64xi32>, tensor<4xi32>
}
func.func @live_in_the_next_iteration(%t: tensor<64xi32>, %start: i32) -> i32 {
  %own = arith.muli %t, %t : tensor<64xi32>
  %sum = affine.for %i = 0 to 8 iter_args(%so_far = %start) -> i32 {
    %r = func.call @step(%own, %t) : (tensor<64xi32>, tensor<64xi32>) -> tensor<64xi32>
    %x = tensor.extract %r[%i] : tensor<64xi32>
    %next = arith.addi %so_far, %x : i32
    affine.yield %next : i32
  }
  return %sum : i32
}
func.func @read_in_the_body(%t: tensor<64xi32>) -> tensor<64xi32> {
  %last = arith.constant 63 : index
  %own = arith.muli %t, %t : tensor<64xi32>
  %empty = tensor.empty() : tensor<64xi32>
  %r = linalg.generic {indexing_maps = [#same, #same], iterator_types = ["parallel"]} ins(%own : tensor<64xi32>) outs(%empty : tensor<64xi32>) {
  ^bb0(%x: i32, %unused: i32):
    %i = linalg.index 0 : index
    %opposite = arith.subi %last, %i : index
    %y = tensor.extract %own[%opposite] : tensor<64xi32>
    %z = arith.subi %x, %y : i32
    linalg.yield %z : i32
  } -> tensor<64xi32>
  return %r : tensor<64xi32>
}
func.func private @squared(%m: memref<64xi32>) -> memref<64xi32> {
  %state = memref.get_global @state : memref<64xi32>
  %r = memref.alloc() : memref<64xi32>
  linalg.mul ins(%m, %m : memref<64xi32>, memref<64xi32>) outs(%r : memref<64xi32>)
  linalg.add ins(%r, %state : memref<64xi32>, memref<64xi32>) outs(%r : memref<64xi32>)
  return %r : memref<64xi32>
}
func.func @global_that_the_callee_reads() -> memref<64xi32> {
  %state = memref.get_global @state : memref<64xi32>
  %r = call @squared(%state) : (memref<64xi32>) -> memref<64xi32>
  return %r : memref<64xi32>
}
