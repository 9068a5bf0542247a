// bufsat run
// Spaces and comments between the numbers of a constant do not change its value.
func.func @main() -> tensor<2x2xi32> {
  %grid = arith.constant dense < [
    [ 1 , - 2 ], // not 5, 6
    [ 3 ,
      4 ]
  ] > : tensor < 2 x 2 x i32 >
  return %grid : tensor<2x2xi32>
}
