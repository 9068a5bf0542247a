// bufsat opt
!q = !quant.uniform<i8:f32, 0.25:3>
!unsigned = !quant.uniform<u8<1:200>:f32, 0.125:128>
!channels = !quant.uniform<i8:f32:0, {0.5, 0.25}>

func.func private @front(%x: tensor<?x!q>) -> tensor<2x!q> {
  %part = tensor.extract_slice %x[0] [2] [1] : tensor<?x!q> to tensor<2x!q>
  return %part : tensor<2x!q>
}

func.func @requantize(%x: tensor<?xf32>) -> tensor<2x!unsigned> {
  %q = quant.qcast %x : tensor<?xf32> to tensor<?x!q>
  %part = call @front(%q) : (tensor<?x!q>) -> tensor<2x!q>
  %real = quant.dcast %part : tensor<2x!q> to tensor<2xf32>
  %r = quant.qcast %real : tensor<2xf32> to tensor<2x!unsigned>
  return %r : tensor<2x!unsigned>
}

func.func @as_integers(%x: tensor<4x!q>, %at: index, %value: f32) -> tensor<4x!q> {
  %bits = quant.scast %x : tensor<4x!q> to tensor<4xi8>
  %twice = arith.addi %bits, %bits : tensor<4xi8>
  %q = quant.scast %twice : tensor<4xi8> to tensor<4x!q>
  %element = quant.qcast %value : f32 to !q
  %r = tensor.insert %element into %q[%at] : tensor<4x!q>
  return %r : tensor<4x!q>
}

// Ops that need the quantized type get it back by a cast.
func.func @kept(%x: tensor<2x4x!channels>, %y: tensor<4x!q>) -> (tensor<2x4xf32>, tensor<4x!q>) {
  %real = quant.dcast %x : tensor<2x4x!channels> to tensor<2x4xf32>
  %a = tosa.identity %y : (tensor<4x!q>) -> tensor<4x!q>
  %b = tosa.identity %a : (tensor<4x!q>) -> tensor<4x!q>
  return %real, %b : tensor<2x4xf32>, tensor<4x!q>
}
