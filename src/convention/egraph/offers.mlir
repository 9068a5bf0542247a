// Each function is listed with what the default rules and those of examples/ offer for it.
!any = memref<?xf32, strided<[?], offset: ?>>
!row = memref<4xf32, strided<[1], offset: ?>>

memref.global "private" constant @table : memref<2xf32> = dense<1.0>
func.func private @external(memref<?xf32>) -> memref<?xf32>

// offers: @through_loop Result(0): as-argument 1; out-param [dim(arg1, 0)]
func.func private @through_loop(%n: index, %a: memref<?xf32>) -> memref<?xf32> {
  %r = scf.for %i = %n to %n step %n iter_args(%x = %a) -> memref<?xf32> {
    %y = func.call @through_casts(%x) : (memref<?xf32>) -> !any
    %z = memref.cast %y : !any to memref<?xf32>
    scf.yield %z : memref<?xf32>
  }
  return %r : memref<?xf32>
}

// offers: @through_casts Result(0): as-argument 0; out-param [dim(arg0, 0)]
func.func private @through_casts(%a: memref<?xf32>) -> !any {
  %b = memref.cast %a : memref<?xf32> to memref<4xf32>
  %c = memref.cast %b : memref<4xf32> to !any
  return %c : !any
}

// offers: @through_tensor Result(0): as-argument 0; out-param [4]
func.func private @through_tensor(%a: memref<4xf32>) -> memref<4xf32> {
  %t = bufferization.to_tensor %a : memref<4xf32> to tensor<4xf32>
  %b = bufferization.to_buffer %t : tensor<4xf32> to memref<4xf32>
  return %b : memref<4xf32>
}

// offers: @through_blocks Result(0): as-argument 0; out-param [4]
func.func private @through_blocks(%a: memref<4xf32>, %c: i1) -> memref<4xf32> {
  cf.cond_br %c, ^left(%a : memref<4xf32>), ^right(%a : memref<4xf32>)
^left(%x: memref<4xf32>):
  cf.cond_br %c, ^right(%x : memref<4xf32>), ^early
^right(%y: memref<4xf32>):
  cf.cond_br %c, ^left(%y : memref<4xf32>), ^late
^early:
  return %x : memref<4xf32>
^late:
  return %y : memref<4xf32>
}

// offers: @through_foreign_op Result(0): as-argument 0; out-param [dim(arg0, 0)]
func.func private @through_foreign_op(%a: memref<?xf32>) -> memref<?xf32> {
  %b = "acme.prefetch"(%a) : (memref<?xf32>) -> memref<?xf32>
  return %b : memref<?xf32>
}

func.func private @through_unknown_code(%a: memref<?xf32>) -> (memref<?xf32>, memref<?xf32>) {
  %b = "acme.other"(%a) : (memref<?xf32>) -> memref<?xf32>
  %c = call @external(%a) : (memref<?xf32>) -> memref<?xf32>
  return %b, %c : memref<?xf32>, memref<?xf32>
}

// offers: @casts_that_do_not_compose Result(0): out-param [8]
func.func private @casts_that_do_not_compose(%a: memref<4xf32>) -> memref<8xf32> {
  %b = memref.cast %a : memref<4xf32> to memref<?xf32>
  %c = memref.cast %b : memref<?xf32> to memref<8xf32>
  return %c : memref<8xf32>
}

func.func private @swaps(%a: memref<?xf32>, %b: memref<?xf32>, %n: index) -> memref<?xf32> {
  %r:2 = scf.for %i = %n to %n step %n iter_args(%x = %a, %y = %b) -> (memref<?xf32>, memref<?xf32>) {
    scf.yield %y, %x : memref<?xf32>, memref<?xf32>
  }
  return %r#0 : memref<?xf32>
}

// offers: @ping Result(0): as-argument 0; out-param [dim(arg0, 0)]
func.func private @ping(%a: memref<?xf32>, %c: i1) -> memref<?xf32> {
  %r = scf.if %c -> memref<?xf32> {
    scf.yield %a : memref<?xf32>
  } else {
    %x = func.call @pong(%c, %a) : (i1, memref<?xf32>) -> memref<?xf32>
    %y = func.call @ping(%x, %c) : (memref<?xf32>, i1) -> memref<?xf32>
    scf.yield %y : memref<?xf32>
  }
  return %r : memref<?xf32>
}

// offers: @pong Result(0): as-argument 1; out-param [dim(arg1, 0)]
func.func private @pong(%c: i1, %a: memref<?xf32>) -> memref<?xf32> {
  %r = call @ping(%a, %c) : (memref<?xf32>, i1) -> memref<?xf32>
  return %r : memref<?xf32>
}

func.func private @recursion_swaps(%a: memref<?xf32>, %b: memref<?xf32>, %c: i1) -> memref<?xf32> {
  %r = scf.if %c -> memref<?xf32> {
    scf.yield %a : memref<?xf32>
  } else {
    %x = func.call @recursion_swaps(%b, %a, %c) : (memref<?xf32>, memref<?xf32>, i1) -> memref<?xf32>
    scf.yield %x : memref<?xf32>
  }
  return %r : memref<?xf32>
}

// offers: @recursion_keeps_size Result(0): out-param [dim(arg0, 0)]
func.func private @recursion_keeps_size(%a: memref<?xf32>, %c: i1) -> memref<?xf32> {
  %zero = arith.constant 0 : index
  %n = memref.dim %a, %zero : memref<?xf32>
  %b = memref.alloc(%n) : memref<?xf32>
  %r = scf.if %c -> memref<?xf32> {
    scf.yield %b : memref<?xf32>
  } else {
    %x = func.call @recursion_keeps_size(%b, %c) : (memref<?xf32>, i1) -> memref<?xf32>
    scf.yield %x : memref<?xf32>
  }
  return %r : memref<?xf32>
}

func.func private @recursion_grows(%n: index, %c: i1) -> memref<?xf32> {
  %r = scf.if %c -> memref<?xf32> {
    %b = memref.alloc(%n) : memref<?xf32>
    scf.yield %b : memref<?xf32>
  } else {
    %m = arith.addi %n, %n : index
    %x = func.call @recursion_grows(%m, %c) : (index, i1) -> memref<?xf32>
    scf.yield %x : memref<?xf32>
  }
  return %r : memref<?xf32>
}

// offers: @stretches Result(0): out-param [arith.addi(dim(arg0, 0), arg1)]
func.func private @stretches(%a: memref<?xf32>, %by: index) -> memref<?xf32> {
  %zero = arith.constant 0 : index
  %n = memref.dim %a, %zero : memref<?xf32>
  %m = arith.addi %n, %by : index
  %r = memref.alloc(%m) : memref<?xf32>
  return %r : memref<?xf32>
}

// offers: @stretches_twice Result(0): out-param [arith.addi(7, arg1)]
func.func private @stretches_twice(%a: memref<4xf32>, %by: index) -> memref<?xf32> {
  %three = arith.constant 3 : index
  %b = memref.cast %a : memref<4xf32> to memref<?xf32>
  %c = call @stretches(%b, %three) : (memref<?xf32>, index) -> memref<?xf32>
  %r = call @stretches(%c, %by) : (memref<?xf32>, index) -> memref<?xf32>
  return %r : memref<?xf32>
}

// offers: @arms_agree Result(0): out-param [arith.muli(arg0, arg0)]
func.func private @arms_agree(%n: index, %c: i1) -> memref<?xf32> {
  cf.cond_br %c, ^left, ^right
^left:
  %m = arith.muli %n, %n : index
  %a = memref.alloc(%m) : memref<?xf32>
  return %a : memref<?xf32>
^right:
  %k = arith.muli %n, %n : index
  %b = memref.alloc(%k) : memref<?xf32>
  return %b : memref<?xf32>
}

func.func private @loop_may_not_run(%n: index) -> memref<?xf32> {
  %one = arith.constant 1 : index
  %a = memref.alloc(%n) : memref<?xf32>
  %r = scf.for %i = %one to %n step %one iter_args(%x = %a) -> memref<?xf32> {
    %m = arith.subi %n, %one : index
    %b = memref.alloc(%m) : memref<?xf32>
    scf.yield %b : memref<?xf32>
  }
  return %r : memref<?xf32>
}

func.func private @sizes_trap_or_load(%n: index, %a: memref<index>) -> (memref<?xf32>, memref<?xf32>) {
  %m = arith.divui %n, %n : index
  %k = memref.load %a[] : memref<index>
  %x = memref.alloc(%m) : memref<?xf32>
  %y = memref.alloc(%k) : memref<?xf32>
  return %x, %y : memref<?xf32>, memref<?xf32>
}

// offers: @widens Result(0): as-argument 0; out-param [4]
func.func private @widens(%a: memref<4xf32>) -> memref<?xf32> {
  %r = memref.cast %a : memref<4xf32> to memref<?xf32>
  return %r : memref<?xf32>
}

// offers: @cast_in_one_branch Result(0): as-argument 0; out-param [dim(arg0, 0)]
func.func private @cast_in_one_branch(%a: memref<?xf32>, %c: i1) -> memref<?xf32> {
  %r = scf.if %c -> memref<?xf32> {
    %b = memref.cast %a : memref<?xf32> to memref<4xf32>
    %x = func.call @widens(%b) : (memref<4xf32>) -> memref<?xf32>
    scf.yield %x : memref<?xf32>
  } else {
    scf.yield %a : memref<?xf32>
  }
  return %r : memref<?xf32>
}

// offers: @flattens Result(0): out-param [arg0 * 3]
func.func private @flattens(%n: index) -> memref<?xf32> {
  %a = memref.alloc(%n) : memref<?x3xf32>
  %r = memref.collapse_shape %a [[0, 1]] : memref<?x3xf32> into memref<?xf32>
  return %r : memref<?xf32>
}

// offers: @row Result(0): recomputed memref.subview{static_offsets = [?, 0], static_sizes = [1, 4], static_strides = [1, 1]}(arg0, arg1); out-param [4]
func.func private @row(%a: memref<8x4xf32>, %at: index) -> !row {
  %r = memref.subview %a[%at, 0] [1, 4] [1, 1] : memref<8x4xf32> to !row
  return %r : !row
}

// offers: @redundant Result(0): out-param [8, 4]
// offers: @redundant Result(1): same-as 0; out-param [8, 4]
// offers: @redundant Result(2): recomputed memref.subview{static_offsets = [?, 0], static_sizes = [1, 4], static_strides = [1, 1]}(result0, arg0); out-param [4]
// offers: @redundant Result(3): recomputed memref.get_global{name = @table}(); out-param [2]
func.func private @redundant(%at: index) -> (memref<8x4xf32>, memref<8x4xf32>, !row, memref<2xf32>) {
  %a = memref.alloc() : memref<8x4xf32>
  %r = call @row(%a, %at) : (memref<8x4xf32>, index) -> !row
  %t = memref.get_global @table : memref<2xf32>
  return %a, %a, %r, %t : memref<8x4xf32>, memref<8x4xf32>, !row, memref<2xf32>
}

// offers: @two_allocations Result(0): out-param [4]
// offers: @two_allocations Result(1): out-param [4]
func.func private @two_allocations() -> (memref<4xf32>, memref<4xf32>) {
  %a = memref.alloc() : memref<4xf32>
  %b = memref.alloc() : memref<4xf32>
  return %a, %b : memref<4xf32>, memref<4xf32>
}

// offers: @donates Result(0): in-place 1; out-param [dim(arg1, 0)]
func.func private @donates(%a: memref<?xf32>, %b: memref<?xf32>, %c: memref<?xi32>) -> memref<?xf32> {
  %r = bufferization.clone %b : memref<?xf32> to memref<?xf32>
  return %r : memref<?xf32>
}

// offers: @masked Result(0): out-bound [63, 2]
func.func private @masked(%a: memref<i32>) -> memref<?x2xf32> {
  %mask = arith.constant 63 : i32
  %x = memref.load %a[] : memref<i32>
  %low = arith.andi %x, %mask : i32
  %n = arith.index_cast %low : i32 to index
  %r = memref.alloc(%n) : memref<?x2xf32>
  return %r : memref<?x2xf32>
}
