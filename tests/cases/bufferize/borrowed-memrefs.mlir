// bufsat opt --verify -o /dev/null
// A tensor keeps its value when the memref that it came from changes or ends.
memref.global "private" @state : memref<4xi32> = dense<[1, 2, 3, 4]>

func.func private @from_stack(%x: i32) -> tensor<2xi32> {
  %stack = memref.alloca() : memref<4xi32>
  linalg.fill ins(%x : i32) outs(%stack : memref<4xi32>)
  %t = bufferization.to_tensor %stack restrict writable : memref<4xi32> to tensor<4xi32>
  %half = tensor.extract_slice %t[1] [2] [1] : tensor<4xi32> to tensor<2xi32>
  return %half : tensor<2xi32>
}

func.func @stack(%x: i32) -> tensor<2xi32> {
  %t = func.call @from_stack(%x) : (i32) -> tensor<2xi32>
  return %t : tensor<2xi32>
}

func.func private @stack_or_argument(%x: i32, %given: tensor<4xi32>, %which: i1) -> tensor<4xi32> {
  %stack = memref.alloca() : memref<4xi32>
  %heap = memref.alloc() : memref<4xi32>
  %either = arith.select %which, %stack, %heap : memref<4xi32>
  linalg.fill ins(%x : i32) outs(%either : memref<4xi32>)
  %t = bufferization.to_tensor %either restrict : memref<4xi32> to tensor<4xi32>
  %r = arith.select %which, %t, %given : tensor<4xi32>
  return %r : tensor<4xi32>
}

func.func @stack_on_one_path(%x: i32, %given: tensor<4xi32>, %which: i1) -> tensor<4xi32> {
  %t = func.call @stack_or_argument(%x, %given, %which) : (i32, tensor<4xi32>, i1) -> tensor<4xi32>
  return %t : tensor<4xi32>
}

func.func private @read_state() -> tensor<4xi32> {
  %state = memref.get_global @state : memref<4xi32>
  %t = bufferization.to_tensor %state restrict : memref<4xi32> to tensor<4xi32>
  return %t : tensor<4xi32>
}

func.func private @set_state(%x: i32) {
  %state = memref.get_global @state : memref<4xi32>
  linalg.fill ins(%x : i32) outs(%state : memref<4xi32>)
  return
}

func.func @state_from_a_callee(%x: i32) -> tensor<4xi32> {
  %old = func.call @read_state() : () -> tensor<4xi32>
  func.call @set_state(%x) : (i32) -> ()
  %new = func.call @read_state() : () -> tensor<4xi32>
  %change = arith.subi %new, %old : tensor<4xi32>
  return %change : tensor<4xi32>
}

func.func @state_set_by_a_callee(%x: i32) -> i32 {
  %c1 = arith.constant 1 : index
  %state = memref.get_global @state : memref<4xi32>
  %old = bufferization.to_tensor %state restrict : memref<4xi32> to tensor<4xi32>
  func.call @set_state(%x) : (i32) -> ()
  %second = tensor.extract %old[%c1] : tensor<4xi32>
  return %second : i32
}

func.func private @as_tensor(%buffer: memref<4xi32>) -> tensor<4xi32> {
  %t = bufferization.to_tensor %buffer restrict : memref<4xi32> to tensor<4xi32>
  return %t : tensor<4xi32>
}

func.func @parameter_changes_later(%buffer: memref<4xi32>, %x: i32) -> i32 {
  %c1 = arith.constant 1 : index
  %old = func.call @as_tensor(%buffer) : (memref<4xi32>) -> tensor<4xi32>
  memref.store %x, %buffer[%c1] : memref<4xi32>
  %second = tensor.extract %old[%c1] : tensor<4xi32>
  return %second : i32
}

func.func @stack_of_a_scope(%x: i32) -> i32 {
  %c1 = arith.constant 1 : index
  %t = memref.alloca_scope -> tensor<4xi32> {
    %stack = memref.alloca() : memref<4xi32>
    linalg.fill ins(%x : i32) outs(%stack : memref<4xi32>)
    %inner = bufferization.to_tensor %stack restrict : memref<4xi32> to tensor<4xi32>
    memref.alloca_scope.return %inner : tensor<4xi32>
  }
  %second = tensor.extract %t[%c1] : tensor<4xi32>
  return %second : i32
}

func.func @state_carried_by_a_loop(%x: i32) -> tensor<4xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %z = tensor.splat %x : tensor<4xi32>
  %r:2 = scf.for %i = %c0 to %c3 step %c1 iter_args(%prev = %z, %sum = %z) -> (tensor<4xi32>, tensor<4xi32>) {
    %g = memref.get_global @state : memref<4xi32>
    linalg.add ins(%g, %g : memref<4xi32>, memref<4xi32>) outs(%g : memref<4xi32>)
    %s = arith.addi %sum, %prev : tensor<4xi32>
    %t = bufferization.to_tensor %g restrict : memref<4xi32> to tensor<4xi32>
    scf.yield %t, %s : tensor<4xi32>, tensor<4xi32>
  }
  return %r#1 : tensor<4xi32>
}
