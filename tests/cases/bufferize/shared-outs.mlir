// bufsat opt --verify -o /dev/null
// bufsat opt --verify -o /dev/null --one-shot-bufferize="bufferize-function-boundaries allow-return-allocs-from-loops" --buffer-deallocation-pipeline
// Two outputs of one op never share a buffer, whether or not their results are used.
#same = affine_map<(i, j) -> (i, j)>
#flipped = affine_map<(i, j) -> (j, i)>
func.func @both_unused(%x: tensor<4x4xi32>, %spare: tensor<4x4xi32> {bufferization.writable = true}) -> tensor<4x4xi32> {
  %kept = tensor.empty() : tensor<4x4xi32>
  %r:3 = linalg.generic {indexing_maps = [#same, #same, #same, #flipped], iterator_types = ["parallel", "parallel"]}
      ins(%x : tensor<4x4xi32>) outs(%kept, %spare, %spare : tensor<4x4xi32>, tensor<4x4xi32>, tensor<4x4xi32>) {
  ^bb0(%in: i32, %a: i32, %b: i32, %c: i32):
    %square = arith.muli %in, %in : i32
    linalg.yield %square, %in, %square : i32, i32, i32
  } -> (tensor<4x4xi32>, tensor<4x4xi32>, tensor<4x4xi32>)
  return %r#0 : tensor<4x4xi32>
}

func.func @one_used(%x: tensor<4x4xi32>, %spare: tensor<4x4xi32> {bufferization.writable = true}) -> tensor<4x4xi32> {
  %kept = tensor.empty() : tensor<4x4xi32>
  %r:3 = linalg.generic {indexing_maps = [#same, #same, #same, #flipped], iterator_types = ["parallel", "parallel"]}
      ins(%x : tensor<4x4xi32>) outs(%kept, %spare, %spare : tensor<4x4xi32>, tensor<4x4xi32>, tensor<4x4xi32>) {
  ^bb0(%in: i32, %a: i32, %b: i32, %c: i32):
    %square = arith.muli %in, %in : i32
    linalg.yield %square, %in, %square : i32, i32, i32
  } -> (tensor<4x4xi32>, tensor<4x4xi32>, tensor<4x4xi32>)
  return %r#1 : tensor<4x4xi32>
}

func.func @one_empty_tensor(%x: tensor<4x4xi32>) -> tensor<4x4xi32> {
  %kept = tensor.empty() : tensor<4x4xi32>
  %r:3 = linalg.generic {indexing_maps = [#same, #same, #same, #flipped], iterator_types = ["parallel", "parallel"]}
      ins(%x : tensor<4x4xi32>) outs(%kept, %kept, %kept : tensor<4x4xi32>, tensor<4x4xi32>, tensor<4x4xi32>) {
  ^bb0(%in: i32, %a: i32, %b: i32, %c: i32):
    %square = arith.muli %in, %in : i32
    linalg.yield %square, %in, %square : i32, i32, i32
  } -> (tensor<4x4xi32>, tensor<4x4xi32>, tensor<4x4xi32>)
  return %r#0 : tensor<4x4xi32>
}

func.func @through_a_slice(%x: tensor<4x4xi32>, %spare: tensor<4x4xi32> {bufferization.writable = true}) -> tensor<4x4xi32> {
  %kept = tensor.empty() : tensor<4x4xi32>
  %view = tensor.extract_slice %spare[0, 0] [4, 4] [1, 1] : tensor<4x4xi32> to tensor<4x4xi32>
  %r:3 = linalg.generic {indexing_maps = [#same, #same, #same, #flipped], iterator_types = ["parallel", "parallel"]}
      ins(%x : tensor<4x4xi32>) outs(%kept, %spare, %view : tensor<4x4xi32>, tensor<4x4xi32>, tensor<4x4xi32>) {
  ^bb0(%in: i32, %a: i32, %b: i32, %c: i32):
    %square = arith.muli %in, %in : i32
    linalg.yield %square, %in, %square : i32, i32, i32
  } -> (tensor<4x4xi32>, tensor<4x4xi32>, tensor<4x4xi32>)
  return %r#0 : tensor<4x4xi32>
}
