// bufsat opt --verify -o /dev/null
// bufsat opt --verify -o /dev/null --one-shot-bufferize="bufferize-function-boundaries allow-return-allocs-from-loops" --buffer-deallocation-pipeline
// Each iteration must start from the unchanged tensor.
func.func @constant(%x: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %r:3 = scf.while (%i = %c0, %sum = %x) : (index, i32) -> (index, i32, tensor<4xi32>) {
    %more = arith.cmpi ult, %i, %c3 : index
    %k = arith.constant dense<[1, 2, 3, 4]> : tensor<4xi32>
    scf.condition(%more) %i, %sum, %k : index, i32, tensor<4xi32>
  } do {
  ^bb0(%i: index, %sum: i32, %t: tensor<4xi32>):
    %u = tensor.insert %sum into %t[%i] : tensor<4xi32>
    %first = tensor.extract %u[%c0] : tensor<4xi32>
    %total = arith.addi %sum, %first : i32
    %next = arith.addi %i, %c1 : index
    scf.yield %next, %total : index, i32
  }
  return %r#1 : i32
}

func.func @computed(%x: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %k = tensor.splat %x : tensor<4xi32>
  %r:3 = scf.while (%i = %c0, %sum = %x) : (index, i32) -> (index, i32, tensor<4xi32>) {
    %more = arith.cmpi ult, %i, %c3 : index
    scf.condition(%more) %i, %sum, %k : index, i32, tensor<4xi32>
  } do {
  ^bb0(%i: index, %sum: i32, %t: tensor<4xi32>):
    %u = tensor.insert %sum into %t[%i] : tensor<4xi32>
    %first = tensor.extract %u[%c0] : tensor<4xi32>
    %total = arith.addi %sum, %first : i32
    %next = arith.addi %i, %c1 : index
    scf.yield %next, %total : index, i32
  }
  return %r#1 : i32
}

func.func @slice_of_argument(%x: i32, %whole: tensor<8xi32> {bufferization.writable = true}) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %r:3 = scf.while (%i = %c0, %sum = %x) : (index, i32) -> (index, i32, tensor<4xi32>) {
    %more = arith.cmpi ult, %i, %c3 : index
    %k = tensor.extract_slice %whole[2] [4] [1] : tensor<8xi32> to tensor<4xi32>
    scf.condition(%more) %i, %sum, %k : index, i32, tensor<4xi32>
  } do {
  ^bb0(%i: index, %sum: i32, %t: tensor<4xi32>):
    %u = tensor.insert %sum into %t[%i] : tensor<4xi32>
    %first = tensor.extract %u[%c0] : tensor<4xi32>
    %total = arith.addi %sum, %first : i32
    %next = arith.addi %i, %c1 : index
    scf.yield %next, %total : index, i32
  }
  return %r#1 : i32
}

func.func @result_is_updated(%x: i32, %k: tensor<4xi32> {bufferization.writable = true}) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %r:3 = scf.while (%i = %c0, %sum = %x) : (index, i32) -> (index, i32, tensor<4xi32>) {
    %more = arith.cmpi ult, %i, %c3 : index
    scf.condition(%more) %i, %sum, %k : index, i32, tensor<4xi32>
  } do {
  ^bb0(%i: index, %sum: i32, %t: tensor<4xi32>):
    %u = tensor.insert %sum into %t[%i] : tensor<4xi32>
    %first = tensor.extract %u[%c0] : tensor<4xi32>
    %total = arith.addi %sum, %first : i32
    %next = arith.addi %i, %c1 : index
    scf.yield %next, %total : index, i32
  }
  %updated = tensor.insert %r#1 into %r#2[%c1] : tensor<4xi32>
  %new = tensor.extract %updated[%c1] : tensor<4xi32>
  %old = tensor.extract %k[%c1] : tensor<4xi32>
  %difference = arith.subi %new, %old : i32
  return %difference : i32
}
