// bufsat opt --print normal
// bufsat opt --cse --print lossless
#map_with_a_name = affine_map<(i)[n] -> (2 * i + n - 1)>
func.func @f(%i: index,
             %n: index) -> (index, f32, i8) {
  // CHECK: a comment, which FileCheck must not see
  %at = affine.apply #map_with_a_name(%i)[%n] loc("a.py":1:2)

  %half = arith.constant 0.5 : f32
  %byte = arith.constant 255 : i8
  func.return %at, %half, %byte : index, f32, i8
}
