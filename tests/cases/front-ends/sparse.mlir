// bufsat opt
#csr = #sparse_tensor.encoding<{map = (i, j) -> (i : dense, j : compressed)}>

// The first four stay whole for the sparsifier, since tensors pass between them.
func.func @sparse(%a: tensor<8x8xf32, #csr>, %x: tensor<8xf32>) -> f32 {
  %p = linalg.matvec ins(%a, %x : tensor<8x8xf32, #csr>, tensor<8xf32>) outs(%x : tensor<8xf32>) -> tensor<8xf32>
  %s = call @callee(%p) : (tensor<8xf32>) -> f32
  %t = call @on_scalars(%s) : (f32) -> f32
  return %t : f32
}

func.func private @callee(%x: tensor<8xf32>) -> f32 {
  %first = call @its_callee(%x) : (tensor<8xf32>) -> f32
  return %first : f32
}

func.func private @its_callee(%x: tensor<8xf32>) -> f32 {
  %c0 = arith.constant 0 : index
  %first = tensor.extract %x[%c0] : tensor<8xf32>
  return %first : f32
}

func.func @other_caller(%value: f32) -> f32 {
  %x = tensor.splat %value : tensor<8xf32>
  %first = call @its_callee(%x) : (tensor<8xf32>) -> f32
  return %first : f32
}

func.func private @on_scalars(%value: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %x = tensor.splat %value : tensor<8xf32>
  %first = tensor.extract %x[%c0] : tensor<8xf32>
  return %first : f32
}
