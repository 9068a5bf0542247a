// bufsat opt
// The tile is cut three times, at offsets that are computed anew, and filled twice. All of that is one tile of the output.
func.func @repeated(%x: tensor<12xf32>, %bias: f32) -> tensor<12xf32> {
  %e = tensor.empty() : tensor<12xf32>
  %r = scf.forall (%i) in (3) shared_outs(%out = %e) -> tensor<12xf32> {
    %at = affine.apply affine_map<(i) -> (i * 4)>(%i)
    %again = affine.apply affine_map<(i) -> (i * 4)>(%i)
    %in = tensor.extract_slice %x[%at] [4] [1] : tensor<12xf32> to tensor<4xf32>
    %first = tensor.extract_slice %out[%at] [4] [1] : tensor<12xf32> to tensor<4xf32>
    %a = linalg.map ins(%in : tensor<4xf32>) outs(%first : tensor<4xf32>) (%v: f32, %unused: f32) {
      %sum = arith.addf %v, %bias : f32
      linalg.yield %sum : f32
    }
    %second = tensor.extract_slice %out[%again] [4] [1] : tensor<12xf32> to tensor<4xf32>
    %b = linalg.map ins(%in : tensor<4xf32>) outs(%second : tensor<4xf32>) (%v: f32, %unused: f32) {
      %sum = arith.addf %v, %bias : f32
      linalg.yield %sum : f32
    }
    %third = tensor.extract_slice %out[%again] [4] [1] : tensor<12xf32> to tensor<4xf32>
    %c = linalg.mul ins(%a, %b : tensor<4xf32>, tensor<4xf32>) outs(%third : tensor<4xf32>) -> tensor<4xf32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %c into %out[%at] [4] [1] : tensor<4xf32> into tensor<12xf32>
    }
  }
  return %r : tensor<12xf32>
}

// The producer is a loop, and fusion has left two of it.
func.func @loops(%x: tensor<4xf32>, %whole: tensor<12xf32>, %n: index) -> tensor<4xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %first = tensor.extract_slice %whole[4] [4] [1] : tensor<12xf32> to tensor<4xf32>
  %a = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %first) -> tensor<4xf32> {
    %next = linalg.add ins(%sum, %x : tensor<4xf32>, tensor<4xf32>) outs(%sum : tensor<4xf32>) -> tensor<4xf32>
    scf.yield %next : tensor<4xf32>
  }
  %second = tensor.extract_slice %whole[4] [4] [1] : tensor<12xf32> to tensor<4xf32>
  %b = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %second) -> tensor<4xf32> {
    %next = linalg.add ins(%sum, %x : tensor<4xf32>, tensor<4xf32>) outs(%sum : tensor<4xf32>) -> tensor<4xf32>
    scf.yield %next : tensor<4xf32>
  }
  %r = linalg.mul ins(%a, %b : tensor<4xf32>, tensor<4xf32>) outs(%b : tensor<4xf32>) -> tensor<4xf32>
  return %r : tensor<4xf32>
}

// These two bodies differ in the order of their operands.
func.func @different(%x: tensor<4xf32>, %whole: tensor<12xf32>, %bias: f32) -> (tensor<4xf32>, tensor<4xf32>) {
  %first = tensor.extract_slice %whole[4] [4] [1] : tensor<12xf32> to tensor<4xf32>
  %a = linalg.map ins(%x : tensor<4xf32>) outs(%first : tensor<4xf32>) (%v: f32, %unused: f32) {
    %less = arith.subf %v, %bias : f32
    linalg.yield %less : f32
  }
  %second = tensor.extract_slice %whole[4] [4] [1] : tensor<12xf32> to tensor<4xf32>
  %b = linalg.map ins(%x : tensor<4xf32>) outs(%second : tensor<4xf32>) (%v: f32, %unused: f32) {
    %less = arith.subf %bias, %v : f32
    linalg.yield %less : f32
  }
  return %a, %b : tensor<4xf32>, tensor<4xf32>
}

// The second slice keeps what the first one loses.
func.func @destination(%x: tensor<4xf32>, %value: f32) -> (tensor<4xf32>, tensor<4xf32>) {
  %whole = tensor.splat %value : tensor<12xf32>
  %first = tensor.extract_slice %whole[4] [4] [1] : tensor<12xf32> to tensor<4xf32>
  %second = tensor.extract_slice %whole[4] [4] [1] : tensor<12xf32> to tensor<4xf32>
  %new = bufferization.materialize_in_destination %x in %first : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  return %new, %second : tensor<4xf32>, tensor<4xf32>
}

// The last tile is shorter. The producer's temporary has the size of the longest, and is allocated once.
func.func @ragged(%x: tensor<30xf32>) -> tensor<30xf32> {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  %c30 = arith.constant 30 : index
  %e = tensor.empty() : tensor<30xf32>
  %r = scf.for %i = %c0 to %c30 step %c8 iter_args(%out = %e) -> tensor<30xf32> {
    %n = affine.min affine_map<(i) -> (30 - i, 8)>(%i)
    %in = tensor.extract_slice %x[%i] [%n] [1] : tensor<30xf32> to tensor<?xf32>
    %part = tensor.extract_slice %e[%i] [%n] [1] : tensor<30xf32> to tensor<?xf32>
    %a = linalg.add ins(%in, %in : tensor<?xf32>, tensor<?xf32>) outs(%part : tensor<?xf32>) -> tensor<?xf32>
    %dest = tensor.extract_slice %out[%i] [%n] [1] : tensor<30xf32> to tensor<?xf32>
    %b = linalg.mul ins(%a, %in : tensor<?xf32>, tensor<?xf32>) outs(%dest : tensor<?xf32>) -> tensor<?xf32>
    %next = tensor.insert_slice %b into %out[%i] [%n] [1] : tensor<?xf32> into tensor<30xf32>
    scf.yield %next : tensor<30xf32>
  }
  return %r : tensor<30xf32>
}
