// bufsat opt
func.func @halves(%t: tensor<8xi32> {bufferization.writable = true}, %x: i32, %i: index) -> i32 {
  %low = tensor.extract_slice %t[0] [4] [1] : tensor<8xi32> to tensor<4xi32>
  %high = tensor.extract_slice %t[4] [4] [1] : tensor<8xi32> to tensor<4xi32>
  %sum = linalg.add ins(%low, %high : tensor<4xi32>, tensor<4xi32>) outs(%low : tensor<4xi32>) -> tensor<4xi32>
  %new = tensor.insert_slice %sum into %t[0] [4] [1] : tensor<4xi32> into tensor<8xi32>
  %e = tensor.extract %new[%i] : tensor<8xi32>
  return %e : i32
}

func.func @tiles_of_the_init(%t: tensor<8xi32> {bufferization.writable = true}, %j: index) -> i32 {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c8 = arith.constant 8 : index
  %all = scf.for %i = %c0 to %c8 step %c2 iter_args(%so_far = %t) -> tensor<8xi32> {
    %tile = tensor.extract_slice %t[%i] [2] [1] : tensor<8xi32> to tensor<2xi32>
    %sum = linalg.add ins(%tile, %tile : tensor<2xi32>, tensor<2xi32>) outs(%tile : tensor<2xi32>) -> tensor<2xi32>
    %new = tensor.insert_slice %sum into %so_far[%i] [2] [1] : tensor<2xi32> into tensor<8xi32>
    scf.yield %new : tensor<8xi32>
  }
  %e = tensor.extract %all[%j] : tensor<8xi32>
  return %e : i32
}
