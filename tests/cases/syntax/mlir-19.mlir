// bufsat opt
func.func private @smooth(%m: memref<4xf32, strided<[2]>>, %i: index) -> f32 {
  %t = bufferization.to_tensor %m restrict : memref<4xf32, strided<[2]>>
  %half = tensor.extract_slice %t[0] [2] [1] : tensor<4xf32> to tensor<2xf32>
  %smooth = "vendor.smooth"(%half) : (tensor<2xf32>) -> tensor<2xf32>
  %x = tensor.extract %smooth[%i] : tensor<2xf32>
  return %x : f32
}
