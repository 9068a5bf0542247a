// bufsat opt --one-shot-bufferize
// bufsat opt --one-shot-bufferize="allow-unknown-ops"
// bufsat opt --one-shot-bufferize="allow-unknown-ops unknown-type-conversion=identity-layout-map buffer-alignment=16"
// bufsat opt --one-shot-bufferize="dialect-filter=linalg"
func.func @f(%x: f32, %i: index) {
  %made = "my.source"() : () -> tensor<4xf32>
  %new = tensor.insert %x into %made[%i] : tensor<4xf32>
  "my.sink"(%new) : (tensor<4xf32>) -> ()
  return
}
