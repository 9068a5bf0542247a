// bufsat opt
// Only @kernel is marked. It takes no slice at a run-time offset, and keeps its dynamic temporary to itself.
func.func private @kernel(%row: tensor<8xf32>, %n: index) -> tensor<8xf32> attributes {llvm.bareptr} {
  %c0 = arith.constant 0 : index
  %first = tensor.extract %row[%c0] : tensor<8xf32>
  %spread = tensor.splat %first[%n] : tensor<?xf32>
  %other = tensor.insert %first into %spread[%c0] : tensor<?xf32>
  %squares = arith.mulf %other, %other : tensor<?xf32>
  %again = tensor.extract %squares[%c0] : tensor<?xf32>
  %r = tensor.insert %again into %row[%n] : tensor<8xf32>
  return %r : tensor<8xf32>
}
func.func @rows(%m: tensor<4x8xf32> {bufferization.writable = true}) -> tensor<4x8xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %r = scf.for %i = %c0 to %c4 step %c1 iter_args(%all = %m) -> tensor<4x8xf32> {
    %row = tensor.extract_slice %all[%i, 0] [1, 8] [1, 1] : tensor<4x8xf32> to tensor<8xf32>
    %n = arith.addi %i, %c1 : index
    %new = func.call @kernel(%row, %n) : (tensor<8xf32>, index) -> tensor<8xf32>
    %next = tensor.insert_slice %new into %all[%i, 0] [1, 8] [1, 1] : tensor<8xf32> into tensor<4x8xf32>
    scf.yield %next : tensor<4x8xf32>
  }
  return %r : tensor<4x8xf32>
}
