// bufsat run --entry scale --arg '[[1, 2], [3, 4]]' --arg -0.5
// bufsat run --entry scale --arg 3x2=1.5 --arg 2 --format json
// bufsat run --entry scale --arg '[[1, 2, 3]]' --arg 1
// bufsat run --entry scale --arg '[[1, 2], [3]]' --arg 1
// bufsat run --entry scale --arg 1x2=1 --arg two
// bufsat run --entry scale --arg 1x2=1
// bufsat run --entry scal
func.func @scale(%t: tensor<?x2xf32>, %factor: f32) -> (tensor<?x2xf32>, f32) {
  %scaled = linalg.map ins(%t : tensor<?x2xf32>) outs(%t : tensor<?x2xf32>) (%x: f32, %old: f32) {
    %y = arith.mulf %x, %factor : f32
    linalg.yield %y : f32
  }
  return %scaled, %factor : tensor<?x2xf32>, f32
}
