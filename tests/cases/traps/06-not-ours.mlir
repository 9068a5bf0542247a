// bufsat opt --verify -o /dev/null
// bufsat opt --verify -o /dev/null --workspace --modify-public-functions --cost speed
// bufsat opt --verify -o /dev/null --extractor random:1
// bufsat opt --verify -o /dev/null --extractor random:2
// In each function, the input is never named again, and the square would fit into it.
memref.global "private" @state : memref<64xi32> = dense<3>
func.func private @square_at(%m: memref<64xi32>, %i: index) -> i32 {
  %square = memref.alloc() : memref<64xi32>
  linalg.mul ins(%m, %m : memref<64xi32>, memref<64xi32>) outs(%square : memref<64xi32>)
  %x = memref.load %square[%i] : memref<64xi32>
  return %x : i32
}
func.func @memref_parameter(%m: memref<64xi32>, %i: index) -> i32 {
  %x = call @square_at(%m, %i) : (memref<64xi32>, index) -> i32
  return %x : i32
}
func.func @tensor_parameter(%t: tensor<64xi32>, %i: index) -> i32 {
  %empty = tensor.empty() : tensor<64xi32>
  %square = linalg.mul ins(%t, %t : tensor<64xi32>, tensor<64xi32>) outs(%empty : tensor<64xi32>) -> tensor<64xi32>
  %x = tensor.extract %square[%i] : tensor<64xi32>
  return %x : i32
}
func.func @global(%i: index) -> i32 {
  %state = memref.get_global @state : memref<64xi32>
  %x = call @square_at(%state, %i) : (memref<64xi32>, index) -> i32
  return %x : i32
}
func.func @escaped(%x: i32, %i: index) -> (i32, i32) {
  %cell = memref.alloca() : memref<memref<64xi32>>
  %m = memref.alloc() : memref<64xi32>
  linalg.fill ins(%x : i32) outs(%m : memref<64xi32>)
  memref.store %m, %cell[] : memref<memref<64xi32>>
  %y = call @square_at(%m, %i) : (memref<64xi32>, index) -> i32
  %again = memref.load %cell[] : memref<memref<64xi32>>
  %z = memref.load %again[%i] : memref<64xi32>
  memref.dealloc %again : memref<64xi32>
  return %y, %z : i32, i32
}
