// bufsat opt --verify -o /dev/null
// bufsat opt --verify -o /dev/null --one-shot-bufferize="bufferize-function-boundaries allow-return-allocs-from-loops" --buffer-deallocation-pipeline
func.func @inserted_backwards(%t: tensor<8xi32> {bufferization.writable = true}) -> tensor<8xi32> {
  %r = tensor.insert_slice %t into %t[7] [8] [-1] : tensor<8xi32> into tensor<8xi32>
  return %r : tensor<8xi32>
}

func.func @extracted_backwards(%t: tensor<8xi32> {bufferization.writable = true}) -> tensor<8xi32> {
  %back = tensor.extract_slice %t[7] [8] [-1] : tensor<8xi32> to tensor<8xi32>
  %r = tensor.insert_slice %back into %t[0] [8] [1] : tensor<8xi32> into tensor<8xi32>
  return %r : tensor<8xi32>
}

func.func @reversed_within_a_part(%t: tensor<8xi32> {bufferization.writable = true}) -> tensor<8xi32> {
  %part = tensor.extract_slice %t[2] [4] [1] : tensor<8xi32> to tensor<4xi32>
  %back = tensor.extract_slice %part[3] [4] [-1] : tensor<4xi32> to tensor<4xi32>
  %r = tensor.insert_slice %back into %t[2] [4] [1] : tensor<4xi32> into tensor<8xi32>
  return %r : tensor<8xi32>
}

func.func @added_to_its_mirror(%t: tensor<8xi32> {bufferization.writable = true}) -> tensor<8xi32> {
  %back = tensor.extract_slice %t[7] [8] [-1] : tensor<8xi32> to tensor<8xi32>
  %r = linalg.sub ins(%t, %back : tensor<8xi32>, tensor<8xi32>) outs(%t : tensor<8xi32>) -> tensor<8xi32>
  return %r : tensor<8xi32>
}

func.func private @mirror(%t: tensor<4xi32>) -> tensor<4xi32> {
  %back = tensor.extract_slice %t[3] [4] [-1] : tensor<4xi32> to tensor<4xi32>
  return %back : tensor<4xi32>
}

func.func @reversed_by_a_callee(%t: tensor<8xi32> {bufferization.writable = true}) -> tensor<8xi32> {
  %part = tensor.extract_slice %t[2] [4] [1] : tensor<8xi32> to tensor<4xi32>
  %back = func.call @mirror(%part) : (tensor<4xi32>) -> tensor<4xi32>
  %r = tensor.insert_slice %back into %t[2] [4] [1] : tensor<4xi32> into tensor<8xi32>
  return %r : tensor<8xi32>
}

func.func @reversed_in_each_iteration(%t: tensor<4xi32> {bufferization.writable = true}) -> tensor<4xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %r = scf.for %i = %c0 to %c3 step %c1 iter_args(%now = %t) -> tensor<4xi32> {
    %back = tensor.extract_slice %now[3] [4] [-1] : tensor<4xi32> to tensor<4xi32>
    scf.yield %back : tensor<4xi32>
  }
  %sum = linalg.sub ins(%r, %t : tensor<4xi32>, tensor<4xi32>) outs(%r : tensor<4xi32>) -> tensor<4xi32>
  return %sum : tensor<4xi32>
}

func.func @direction_is_dynamic(%t: tensor<4xi32> {bufferization.writable = true}, %flip: i1) -> tensor<4xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %minus = arith.constant -1 : index
  %start = arith.select %flip, %c3, %c0 : index
  %step = arith.select %flip, %minus, %c1 : index
  %r = tensor.insert_slice %t into %t[%start] [4] [%step] : tensor<4xi32> into tensor<4xi32>
  return %r : tensor<4xi32>
}

func.func @rows_reversed_in_parallel(%t: tensor<2x4xi32> {bufferization.writable = true}) -> tensor<2x4xi32> {
  %r = scf.forall (%i) in (2) shared_outs(%out = %t) -> tensor<2x4xi32> {
    %row = tensor.extract_slice %out[%i, 0] [1, 4] [1, 1] : tensor<2x4xi32> to tensor<4xi32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %row into %out[%i, 3] [1, 4] [1, -1] : tensor<4xi32> into tensor<2x4xi32>
    }
  }
  return %r : tensor<2x4xi32>
}
