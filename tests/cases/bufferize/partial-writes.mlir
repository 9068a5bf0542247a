// bufsat opt --one-shot-bufferize="bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map allow-return-allocs-from-loops"
func.func @whole(%t: tensor<4xi32> {bufferization.writable = false}, %v: vector<4xi32>) -> tensor<4xi32> {
  %c0 = arith.constant 0 : index
  %new = vector.transfer_write %v, %t[%c0] : vector<4xi32>, tensor<4xi32>
  return %new : tensor<4xi32>
}

func.func @masked(%t: tensor<4xi32> {bufferization.writable = false}, %v: vector<4xi32>, %m: vector<4xi1>) -> tensor<4xi32> {
  %c0 = arith.constant 0 : index
  %new = vector.mask %m { vector.transfer_write %v, %t[%c0] : vector<4xi32>, tensor<4xi32> } : vector<4xi1> -> tensor<4xi32>
  return %new : tensor<4xi32>
}

func.func @diagonal(%t: tensor<4x4xi32> {bufferization.writable = false}, %d: tensor<4xi32>) -> tensor<4x4xi32> {
  %new = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i, i)>], iterator_types = ["parallel"]}
      ins(%d : tensor<4xi32>) outs(%t : tensor<4x4xi32>) {
  ^bb0(%in: i32, %out: i32):
    linalg.yield %in : i32
  } -> tensor<4x4xi32>
  return %new : tensor<4x4xi32>
}
