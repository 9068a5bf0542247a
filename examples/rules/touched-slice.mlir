// bufsat opt --rules examples/rules/touched-slice.rules --cost examples/rules/touched-slice.cost
func.func private @row_end(%m: tensor<64x64xf32>, %i: index) -> f32 {
  %row = tensor.extract_slice %m[5, 32] [1, 32] [1, 1] : tensor<64x64xf32> to tensor<32xf32>
  %x = tensor.extract %row[%i] : tensor<32xf32>
  return %x : f32
}

func.func @main(%m: tensor<64x64xf32>, %i: index) -> f32 {
  %x = call @row_end(%m, %i) : (tensor<64x64xf32>, index) -> f32
  return %x : f32
}
