// bufsat opt --abi - -o /dev/null --modify-public-functions --workspace --pin row:result0=recomputed --pin pick:result0=flagged

func.func private @log(tensor<?xf32> {bufferization.access = "read"})

func.func private @row(%t: tensor<4x8xf32>, %unused: tensor<4x8xf32>, %i: index) -> tensor<8xf32> {
  %r = tensor.extract_slice %t[%i, 0] [1, 8] [1, 1] : tensor<4x8xf32> to tensor<8xf32>
  return %r : tensor<8xf32>
}

func.func private @pick(%t: tensor<8xf32>, %c: i1, %x: f32) -> tensor<8xf32> {
  %r = scf.if %c -> tensor<8xf32> {
    scf.yield %t : tensor<8xf32>
  } else {
    %new = tensor.splat %x : tensor<8xf32>
    scf.yield %new : tensor<8xf32>
  }
  return %r : tensor<8xf32>
}

func.func @main(%t: tensor<4x8xf32>, %v: tensor<?xf32>, %u: tensor<8xf32>, %c: i1, %i: index) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %empty = tensor.empty() : tensor<4x8xf32>
  %twice = linalg.add ins(%t, %t : tensor<4x8xf32>, tensor<4x8xf32>) outs(%empty : tensor<4x8xf32>) -> tensor<4x8xf32>
  %row = call @row(%twice, %t, %i) : (tensor<4x8xf32>, tensor<4x8xf32>, index) -> tensor<8xf32>
  %x = tensor.extract %row[%c0] : tensor<8xf32>
  %picked = call @pick(%u, %c, %x) : (tensor<8xf32>, i1, f32) -> tensor<8xf32>
  %y = tensor.extract %picked[%i] : tensor<8xf32>
  %n = tensor.dim %v, %c0 : tensor<?xf32>
  %size = arith.addi %n, %n : index
  %r = tensor.splat %y[%size] : tensor<?xf32>
  return %r : tensor<?xf32>
}
