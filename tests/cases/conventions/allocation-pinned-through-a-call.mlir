// bufsat opt --modify-public-functions --pin f:result0=out-param --pin maybe:result0=flagged
// @maybe may return its argument, whose alignment is then assumed, so that cannot be the out-param.
func.func private @maybe(%a: tensor<16xi32>, %c: i1) -> tensor<16xi32> {
  %r = scf.if %c -> tensor<16xi32> {
    scf.yield %a : tensor<16xi32>
  } else {
    %e = tensor.empty() : tensor<16xi32>
    %n = linalg.add ins(%a, %a : tensor<16xi32>, tensor<16xi32>) outs(%e : tensor<16xi32>) -> tensor<16xi32>
    scf.yield %n : tensor<16xi32>
  }
  return %r : tensor<16xi32>
}
func.func @f(%x: i32, %c: i1) -> (tensor<16xi32>, i32) {
  %c0 = arith.constant 0 : index
  %e = tensor.empty() : tensor<16xi32>
  %a = linalg.fill ins(%x : i32) outs(%e : tensor<16xi32>) -> tensor<16xi32>
  %r = func.call @maybe(%a, %c) : (tensor<16xi32>, i1) -> tensor<16xi32>
  %m = bufferization.to_buffer %r read_only : tensor<16xi32> to memref<16xi32, strided<[?], offset: ?>>
  %al = memref.assume_alignment %m, 64 : memref<16xi32, strided<[?], offset: ?>>
  %v = memref.load %al[%c0] : memref<16xi32, strided<[?], offset: ?>>
  return %a, %v : tensor<16xi32>, i32
}
