// bufsat opt --verify -o /dev/null
// A slice with stride 0 shows one element many times, so it is written only in a copy.
func.func @updated(%t: tensor<4xi32> {bufferization.writable = true}, %x: i32) -> tensor<4xi32> {
  %c1 = arith.constant 1 : index
  %same = tensor.extract_slice %t[2] [4] [0] : tensor<4xi32> to tensor<4xi32>
  %r = tensor.insert %x into %same[%c1] : tensor<4xi32>
  return %r : tensor<4xi32>
}

func.func @stride_is_dynamic(%t: tensor<4xi32> {bufferization.writable = true}, %u: tensor<4xi32>, %moves: i1) -> tensor<4xi32> {
  %step = arith.index_castui %moves : i1 to index
  %some = tensor.extract_slice %t[0] [4] [%step] : tensor<4xi32> to tensor<4xi32>
  %r = linalg.add ins(%some, %u : tensor<4xi32>, tensor<4xi32>) outs(%some : tensor<4xi32>) -> tensor<4xi32>
  return %r : tensor<4xi32>
}

func.func private @add(%a: tensor<4xi32>, %b: tensor<4xi32>) -> tensor<4xi32> {
  %r = arith.addi %a, %b : tensor<4xi32>
  return %r : tensor<4xi32>
}

func.func @spare_in_a_callee(%t: tensor<4xi32>, %u: tensor<4xi32>) -> tensor<4xi32> {
  %own = arith.muli %t, %t : tensor<4xi32>
  %same = tensor.extract_slice %own[1] [4] [0] : tensor<4xi32> to tensor<4xi32>
  %r = func.call @add(%same, %u) : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  return %r : tensor<4xi32>
}

func.func private @repeat(%t: tensor<4xi32>) -> tensor<4xi32> {
  %same = tensor.extract_slice %t[3] [4] [0] : tensor<4xi32> to tensor<4xi32>
  return %same : tensor<4xi32>
}

func.func @made_by_a_callee(%t: tensor<4xi32> {bufferization.writable = true}, %x: i32) -> tensor<4xi32> {
  %c1 = arith.constant 1 : index
  %same = func.call @repeat(%t) : (tensor<4xi32>) -> tensor<4xi32>
  %r = tensor.insert %x into %same[%c1] : tensor<4xi32>
  return %r : tensor<4xi32>
}

func.func @carried(%t: tensor<4xi32> {bufferization.writable = true}, %x: i32) -> tensor<4xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %r:2 = scf.for %i = %c0 to %c3 step %c1 iter_args(%now = %t, %seen = %t) -> (tensor<4xi32>, tensor<4xi32>) {
    %new = tensor.insert %x into %now[%i] : tensor<4xi32>
    %same = tensor.extract_slice %new[3] [4] [0] : tensor<4xi32> to tensor<4xi32>
    %sum = arith.addi %seen, %new : tensor<4xi32>
    scf.yield %same, %sum : tensor<4xi32>, tensor<4xi32>
  }
  return %r#1 : tensor<4xi32>
}

func.func @from_a_memref(%x: i32, %y: i32) -> tensor<4xi32> {
  %c1 = arith.constant 1 : index
  %cell = memref.alloc() : memref<i32>
  memref.store %x, %cell[] : memref<i32>
  %wide = memref.reinterpret_cast %cell to offset: [0], sizes: [4], strides: [0] : memref<i32> to memref<4xi32, strided<[0]>>
  %t = bufferization.to_tensor %wide restrict writable : memref<4xi32, strided<[0]>> to tensor<4xi32>
  %r = tensor.insert %y into %t[%c1] : tensor<4xi32>
  return %r : tensor<4xi32>
}
