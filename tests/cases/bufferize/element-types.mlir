// bufsat opt --one-shot-bufferize="bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map"
func.func private @shown(%t: tensor<4x!acme.cell>, %like: memref<2x!acme.cell>, %i: index) -> !acme.cell {
  %x = tensor.extract %t[%i] : tensor<4x!acme.cell>
  return %x : !acme.cell
}

func.func private @not_shown(%t: tensor<4x!llvm.ptr>, %i: index) -> !llvm.ptr {
  %x = tensor.extract %t[%i] : tensor<4x!llvm.ptr>
  return %x : !llvm.ptr
}
