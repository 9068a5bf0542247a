// bufsat opt --print normal
// MLIR lowers these ops only on memory without gaps.
func.func private @pick(%t: tensor<4xi32>, %at: vector<2xi32>, %mask: vector<2xi1>) -> vector<2xi32> {
  %c0 = arith.constant 0 : index
  %picked = vector.gather %t[%c0] [%at], %mask, %at : tensor<4xi32>, vector<2xi32>, vector<2xi1>, vector<2xi32> into vector<2xi32>
  return %picked : vector<2xi32>
}

func.func @column(%m: tensor<4x3xi32>, %mask: vector<2xi1>) -> vector<2xi32> {
  %at = arith.constant dense<[3, 0]> : vector<2xi32>
  %column = tensor.extract_slice %m[0, 1] [4, 1] [1, 1] : tensor<4x3xi32> to tensor<4xi32>
  %picked = func.call @pick(%column, %at, %mask) : (tensor<4xi32>, vector<2xi32>, vector<2xi1>) -> vector<2xi32>
  return %picked : vector<2xi32>
}

func.func private @put(%t: tensor<4xi32>, %at: vector<2xi32>, %mask: vector<2xi1>) -> tensor<4xi32> {
  %c0 = arith.constant 0 : index
  %new = vector.scatter %t[%c0] [%at], %mask, %at : tensor<4xi32>, vector<2xi32>, vector<2xi1>, vector<2xi32> -> tensor<4xi32>
  return %new : tensor<4xi32>
}

// No caller has gaps, so nothing is cast or copied on the way.
func.func @dense(%t: tensor<4xi32> {bufferization.writable = true}, %mask: vector<2xi1>, %i: index) -> i32 {
  %at = arith.constant dense<[3, 0]> : vector<2xi32>
  %new = func.call @put(%t, %at, %mask) : (tensor<4xi32>, vector<2xi32>, vector<2xi1>) -> tensor<4xi32>
  %x = tensor.extract %new[%i] : tensor<4xi32>
  return %x : i32
}

func.func @scattered_into_a_column(%m: tensor<4x3xi32> {bufferization.writable = true}, %mask: vector<2xi1>) -> tensor<4x3xi32> {
  %c0 = arith.constant 0 : index
  %at = arith.constant dense<[3, 0]> : vector<2xi32>
  %column = tensor.extract_slice %m[0, 1] [4, 1] [1, 1] : tensor<4x3xi32> to tensor<4xi32>
  %new = vector.scatter %column[%c0] [%at], %mask, %at : tensor<4xi32>, vector<2xi32>, vector<2xi1>, vector<2xi32> -> tensor<4xi32>
  %r = tensor.insert_slice %new into %m[0, 1] [4, 1] [1, 1] : tensor<4xi32> into tensor<4x3xi32>
  return %r : tensor<4x3xi32>
}

func.func @tile(%m: tensor<4x4xi32>, %mask: vector<2xi1>) -> vector<2xi32> {
  %c0 = arith.constant 0 : index
  %at = arith.constant dense<[1, 0]> : vector<2xi32>
  %tile = tensor.extract_slice %m[1, 1] [2, 2] [1, 1] : tensor<4x4xi32> to tensor<2x2xi32>
  %picked = vector.gather %tile[%c0, %c0] [%at], %mask, %at : tensor<2x2xi32>, vector<2xi32>, vector<2xi1>, vector<2xi32> into vector<2xi32>
  return %picked : vector<2xi32>
}
