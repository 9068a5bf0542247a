// bufsat opt --weights /dev/null --weights-threshold 8
// bufsat opt --weights %s %s
// bufsat opt --one-shot-bufferize --weights /dev/null
func.func @f(%i: index) -> f32 {
  %t = arith.constant dense_resource<w> : tensor<2xf32>
  %x = tensor.extract %t[%i] : tensor<2xf32>
  return %x : f32
}
{-# dialect_resources: { builtin: { w: "0x040000000000803F" } } #-}
