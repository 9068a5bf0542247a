// bufsat opt --modify-public-functions --pin f:result0=out-param
// The recorded size says all that a caller needs to compute it.
func.func @f(%n: index, %x: f32) -> tensor<?xf32> {
  %size = affine.apply affine_map<(d0) -> (d0 * 2 + 1)>(%n)
  %r = tensor.splat %x[%size] : tensor<?xf32>
  return %r : tensor<?xf32>
}
