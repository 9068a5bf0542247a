// bufsat explain --pin double:result0=in-place

func.func @read_later(%t: tensor<8xf32>, %y: f32, %i: index) -> (tensor<8xf32>, tensor<8xf32>) {
  %empty = tensor.empty() : tensor<8xf32>
  %old = linalg.exp ins(%t : tensor<8xf32>) outs(%empty : tensor<8xf32>) -> tensor<8xf32>
  %new = tensor.insert %y into %old[%i] : tensor<8xf32>
  %sum = linalg.add ins(%old, %new : tensor<8xf32>, tensor<8xf32>) outs(%empty : tensor<8xf32>) -> tensor<8xf32>
  return %sum, %new : tensor<8xf32>, tensor<8xf32>
}

func.func @not_ours(%t: tensor<8xf32>, %x: f32, %i: index, %j: index) -> f32 {
  %new = tensor.insert %x into %t[%i] : tensor<8xf32>
  %y = tensor.extract %new[%j] : tensor<8xf32>
  return %y : f32
}

func.func @public_result(%t: tensor<8xf32>) -> tensor<8xf32> {
  return %t : tensor<8xf32>
}

func.func @padded(%t: tensor<8xf32>, %x: f32) -> tensor<10xf32> {
  %r = tensor.pad %t low[1] high[1] {
  ^bb0(%i: index):
    tensor.yield %x : f32
  } : tensor<8xf32> to tensor<10xf32>
  return %r : tensor<10xf32>
}

func.func @written(%m: memref<4x4xf32>) {
  %turned = memref.alloc() : memref<4x4xf32>
  linalg.transpose ins(%m : memref<4x4xf32>) outs(%turned : memref<4x4xf32>) permutation = [1, 0]
  memref.copy %turned, %m : memref<4x4xf32> to memref<4x4xf32>
  memref.dealloc %turned : memref<4x4xf32>
  return
}

func.func private @double(%m: memref<8xf32>) -> memref<8xf32> {
  %r = memref.alloc() : memref<8xf32>
  linalg.add ins(%m, %m : memref<8xf32>, memref<8xf32>) outs(%r : memref<8xf32>)
  return %r : memref<8xf32>
}

func.func @donated(%x: memref<8xf32>, %i: index) -> f32 {
  %m = memref.alloc() : memref<8xf32>
  linalg.exp ins(%x : memref<8xf32>) outs(%m : memref<8xf32>)
  %twice = call @double(%m) : (memref<8xf32>) -> memref<8xf32>
  linalg.mul ins(%m, %twice : memref<8xf32>, memref<8xf32>) outs(%twice : memref<8xf32>)
  %new = memref.load %twice[%i] : memref<8xf32>
  return %new : f32
}

func.func @generated(%t: tensor<8xf32> {bufferization.writable = true}, %x: f32, %j: index) -> tensor<8xf32> {
  %r = tensor.generate {
  ^bb0(%i: index):
    %new = tensor.insert %x into %t[%i] : tensor<8xf32>
    %y = tensor.extract %new[%j] : tensor<8xf32>
    tensor.yield %y : f32
  } : tensor<8xf32>
  return %r : tensor<8xf32>
}
