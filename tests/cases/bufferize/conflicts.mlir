// bufsat opt --one-shot-bufferize="bufferize-function-boundaries test-analysis-only print-conflicts"
func.func @old_value_is_read_later(%t: tensor<4xi32>, %x: i32, %i: index) -> (i32, tensor<4xi32>) {
  %new = tensor.insert %x into %t[%i] : tensor<4xi32>
  %old = tensor.extract %t[%i] : tensor<4xi32>
  return %old, %new : i32, tensor<4xi32>
}

func.func @old_value_is_read_earlier(%t: tensor<4xi32>, %x: i32, %i: index) -> (i32, tensor<4xi32>) {
  %old = tensor.extract %t[%i] : tensor<4xi32>
  %new = tensor.insert %x into %t[%i] : tensor<4xi32>
  return %old, %new : i32, tensor<4xi32>
}

func.func @old_value_is_read_by_the_next_trip(%t: tensor<4xi32>, %x: i32, %n: index, %step: index) -> i32 {
  %sum = scf.for %i = %step to %n step %step iter_args(%before = %x) -> i32 {
    %new = tensor.insert %before into %t[%i] : tensor<4xi32>
    %after = tensor.extract %new[%step] : tensor<4xi32>
    scf.yield %after : i32
  }
  return %sum : i32
}

func.func @read_and_write_exclude_each_other(%t: tensor<4xi32>, %x: i32, %i: index, %c: i1) -> i32 {
  %y = scf.if %c -> i32 {
    %new = tensor.insert %x into %t[%i] : tensor<4xi32>
    %e = tensor.extract %new[%i] : tensor<4xi32>
    scf.yield %e : i32
  } else {
    %e = tensor.extract %t[%i] : tensor<4xi32>
    scf.yield %e : i32
  }
  return %y : i32
}

func.func @not_writable(%t: tensor<4xi32> {bufferization.writable = false}, %x: i32, %i: index) -> tensor<4xi32> {
  %new = tensor.insert %x into %t[%i] : tensor<4xi32>
  return %new : tensor<4xi32>
}
