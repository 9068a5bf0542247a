// bufsat opt
// bufsat opt --ops examples/tm-tensor.ops
// Without a description the ops pass through, and the rest gets buffers. With one, they lose their results.
func.func @cumsum(%x: tensor<1x?xi64>, %n: index) -> tensor<1x?xi64> {
  %zero = arith.constant 0 : i64
  %e = tensor.empty(%n) : tensor<1x?xi64>
  %out = linalg.fill ins(%zero : i64) outs(%e : tensor<1x?xi64>) -> tensor<1x?xi64>
  %f = tensor.empty() : tensor<1xi64>
  %acc = linalg.fill ins(%zero : i64) outs(%f : tensor<1xi64>) -> tensor<1xi64>
  %r:2 = tm_tensor.scan dimension(1) inclusive(true) ins(%x : tensor<1x?xi64>) outs(%out, %acc : tensor<1x?xi64>, tensor<1xi64>) {
  ^bb0(%a: i64, %b: i64):
    %sum = arith.addi %a, %b : i64
    tm_tensor.yield %sum : i64
  } -> tensor<1x?xi64>, tensor<1xi64>
  return %r#0 : tensor<1x?xi64>
}

// The first scatter needs a copy of the argument, and the second, in generic form, works in that.
func.func @put(%cache: tensor<8xf32>, %new: tensor<2x1xf32>, %at: tensor<2x1xi64>) -> tensor<8xf32> {
  %once = tm_tensor.scatter {dimension_map = array<i64: 0>} unique_indices(true) ins(%new, %at : tensor<2x1xf32>, tensor<2x1xi64>) outs(%cache : tensor<8xf32>) {
  ^bb0(%a: f32, %b: f32):
    tm_tensor.yield %a : f32
  } -> tensor<8xf32>
  %twice = "tm_tensor.scatter"(%new, %at, %once) ({
  ^bb0(%a: f32, %b: f32):
    "tm_tensor.yield"(%a) : (f32) -> ()
  }) : (tensor<2x1xf32>, tensor<2x1xi64>, tensor<8xf32>) -> tensor<8xf32>
  return %twice : tensor<8xf32>
}

func.func @function_type(%cache: tensor<8xf32> {bufferization.writable = true}, %new: tensor<2x1xf32>, %at: tensor<2x1xi64>) -> f32 {
  %c0 = arith.constant 0 : index
  %r = tm_tensor.scatter %new, %at into %cache : (tensor<2x1xf32>, tensor<2x1xi64>, tensor<8xf32>) -> tensor<8xf32>
  %first = tensor.extract %r[%c0] : tensor<8xf32>
  return %first : f32
}

// This text does not show where the operands' types are, so the op cannot be given memrefs.
func.func @no_types(%cache: tensor<8xf32>, %new: tensor<2x1xf32>, %at: tensor<2x1xi64>) -> tensor<8xf32> {
  %r = tm_tensor.scatter %new, %at into %cache : tensor<8xf32>
  return %r : tensor<8xf32>
}
