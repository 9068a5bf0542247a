// bufsat opt
func.func private @generic_form(%t: tensor<4xf32>, %x: f32, %i: index) -> tensor<4xf32> {
  %u = tensor.insert %x into %t[%i] : tensor<4xf32>
  %v = "vendor.smooth"(%u) <{width = 3 : i64}> {tag = #vendor.tag<"a>b">} : (tensor<4xf32>) -> tensor<4xf32>
  %w = tensor.insert %x into %v[%i] : tensor<4xf32>
  return %w : tensor<4xf32>
}

func.func private @custom_form_on_buffers(%x: f32) {
  %b = memref.alloc() : memref<4xf32>
  vendor.fill %b with %x : memref<4xf32>
  return
}

func.func private @custom_form_hides_a_type(%t: tensor<4xf32>) {
  %v = vendor.smooth %t
  vendor.show %v
  return
}
