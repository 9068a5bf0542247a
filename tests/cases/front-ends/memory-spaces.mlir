// bufsat opt
func.func private @make(%x: tensor<64xi32>) -> tensor<64xi32> {
  %fast = bufferization.alloc_tensor() {memory_space = 1 : i64} : tensor<64xi32>
  %r = linalg.add ins(%x, %x : tensor<64xi32>, tensor<64xi32>) outs(%fast : tensor<64xi32>) -> tensor<64xi32>
  return %r : tensor<64xi32>
}

func.func private @square(%x: tensor<64xi32>) -> tensor<64xi32> {
  %r = linalg.mul ins(%x, %x : tensor<64xi32>, tensor<64xi32>) outs(%x : tensor<64xi32>) -> tensor<64xi32>
  return %r : tensor<64xi32>
}

// Its callers disagree, so it takes the default space.
func.func private @element(%x: tensor<64xi32>, %at: index) -> i32 {
  %value = tensor.extract %x[%at] : tensor<64xi32>
  return %value : i32
}

func.func @no_copy(%x: tensor<64xi32>, %n: index) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %a = call @make(%x) : (tensor<64xi32>) -> tensor<64xi32>
  %b = scf.for %i = %c0 to %n step %c1 iter_args(%t = %a) -> tensor<64xi32> {
    %next = func.call @square(%t) : (tensor<64xi32>) -> tensor<64xi32>
    scf.yield %next : tensor<64xi32>
  }
  %value = tensor.extract %b[%n] : tensor<64xi32>
  return %value : i32
}

func.func @one_copy(%x: tensor<64xi32>, %at: index) -> (i32, i32) {
  %a = call @make(%x) : (tensor<64xi32>) -> tensor<64xi32>
  %fast = call @element(%a, %at) : (tensor<64xi32>, index) -> i32
  %slow = call @element(%x, %at) : (tensor<64xi32>, index) -> i32
  return %fast, %slow : i32, i32
}
