// bufsat opt --modify-public-functions --workspace --c-header - -o /dev/null
// The wrapper computes the sizes of the out-params and of the workspace, and tells them to its caller.
func.func @grow(%x: tensor<?x2xf32>, %unused: index, %n: index) -> (tensor<?x2xf32>, tensor<?xf32>) {
  %one = arith.constant 1.0 : f32
  %squares = arith.mulf %x, %x : tensor<?x2xf32>
  %both = tensor.concat dim(0) %squares, %squares : (tensor<?x2xf32>, tensor<?x2xf32>) -> tensor<?x2xf32>
  %size = affine.apply affine_map<()[n] -> (n ceildiv 4)>()[%n]
  %empty = tensor.empty(%size) : tensor<?xf32>
  %ones = linalg.fill ins(%one : f32) outs(%empty : tensor<?xf32>) -> tensor<?xf32>
  return %both, %ones : tensor<?x2xf32>, tensor<?xf32>
}
func.func @last(%x: tensor<?xi64>, %unused: index, %n: index) -> i64 {
  %c1 = arith.constant 1 : index
  %ramp = tensor.generate %n {
  ^bb0(%i: index):
    %step = tensor.extract %x[%c1] : tensor<?xi64>
    %count = arith.index_cast %i : index to i64
    %element = arith.muli %count, %step : i64
    tensor.yield %element : i64
  } : tensor<?xi64>
  %last = arith.subi %n, %c1 : index
  %r = tensor.extract %ramp[%last] : tensor<?xi64>
  return %r : i64
}
// With a maximum, the workspace is a constant.
func.func @bounded(%x: tensor<?xf32> {bufsat.max_size = 100}, %i: index) -> f32 {
  %squares = arith.mulf %x, %x : tensor<?xf32>
  %r = tensor.extract %squares[%i] : tensor<?xf32>
  return %r : f32
}
