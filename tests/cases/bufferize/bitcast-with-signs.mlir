// bufsat opt --print normal
func.func @to_unsigned(%t: tensor<2xf32>) -> tensor<2xui32> {
  %bits = tensor.bitcast %t : tensor<2xf32> to tensor<2xui32>
  return %bits : tensor<2xui32>
}

func.func @from_signed(%t: tensor<2xsi16>) -> tensor<2xf16> {
  %bits = tensor.bitcast %t : tensor<2xsi16> to tensor<2xf16>
  return %bits : tensor<2xf16>
}

func.func @between_signs(%t: tensor<2xsi8>) -> tensor<2xui8> {
  %bits = tensor.bitcast %t : tensor<2xsi8> to tensor<2xui8>
  return %bits : tensor<2xui8>
}
