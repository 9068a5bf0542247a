// bufsat opt --deny-warnings
// bufsat opt --diagnostics-format json -o /dev/null
// bufsat explore --deny-warnings --diagnostics-format json
func.func @opaque(%t: tensor<4xf32>) {
  %r = acme.twist %t
  acme.show %r
  return
}
