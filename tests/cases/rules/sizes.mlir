// bufsat opt --effort 0 --verify
// A result takes its parameter's place only if their sizes are equal. In the last three functions they may differ.

func.func private @padded_and_cropped(%t: tensor<?xi32>) -> tensor<?xi32> {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c5 = arith.constant 5 : index
  %n = tensor.dim %t, %c0 : tensor<?xi32>
  %left = arith.addi %n, %c2 : index
  %padded = arith.addi %c3, %left : index
  %size = arith.subi %padded, %c5 : index
  %empty = tensor.empty(%size) : tensor<?xi32>
  %r = linalg.map ins(%t : tensor<?xi32>) outs(%empty : tensor<?xi32>) (%e: i32, %old: i32) {
    %y = arith.addi %e, %e : i32
    linalg.yield %y : i32
  }
  return %r : tensor<?xi32>
}

func.func private @padded_by_unknown_amounts(%t: tensor<?xi32>, %p: index, %q: index) -> tensor<?xi32> {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %t, %c0 : tensor<?xi32>
  %left = index.add %p, %n
  %padded = index.add %left, %q
  %less = index.sub %padded, %p
  %size = index.sub %less, %q
  %empty = tensor.empty(%size) : tensor<?xi32>
  %r = linalg.map ins(%t : tensor<?xi32>) outs(%empty : tensor<?xi32>) (%e: i32, %old: i32) {
    %y = arith.addi %e, %e : i32
    linalg.yield %y : i32
  }
  return %r : tensor<?xi32>
}

func.func private @joined_and_halved(%t: tensor<?xi32>) -> tensor<?xi32> {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %n = tensor.dim %t, %c0 : tensor<?xi32>
  %both = arith.addi %n, %n : index
  %size = arith.divsi %both, %c2 : index
  %empty = tensor.empty(%size) : tensor<?xi32>
  %r = linalg.map ins(%t : tensor<?xi32>) outs(%empty : tensor<?xi32>) (%e: i32, %old: i32) {
    %y = arith.addi %e, %e : i32
    linalg.yield %y : i32
  }
  return %r : tensor<?xi32>
}

func.func private @shifted(%t: tensor<?xi32>) -> tensor<?xi32> {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %n = tensor.dim %t, %c0 : tensor<?xi32>
  %wide = index.shl %n, %c3
  %size = arith.shrui %wide, %c3 : index
  %empty = tensor.empty(%size) : tensor<?xi32>
  %r = linalg.map ins(%t : tensor<?xi32>) outs(%empty : tensor<?xi32>) (%e: i32, %old: i32) {
    %y = arith.addi %e, %e : i32
    linalg.yield %y : i32
  }
  return %r : tensor<?xi32>
}

func.func private @strided_and_rounded_up(%t: tensor<?xi32>) -> tensor<?xi32> {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %c5 = arith.constant 5 : index
  %n = tensor.dim %t, %c0 : tensor<?xi32>
  %wide = affine.apply affine_map<(d0) -> (d0 * 3 + 5)>(%n)
  %less = arith.subi %wide, %c5 : index
  %size = index.ceildivu %less, %c3
  %empty = tensor.empty(%size) : tensor<?xi32>
  %r = linalg.map ins(%t : tensor<?xi32>) outs(%empty : tensor<?xi32>) (%e: i32, %old: i32) {
    %y = arith.addi %e, %e : i32
    linalg.yield %y : i32
  }
  return %r : tensor<?xi32>
}

func.func private @affine(%t: tensor<?xi32>, %p: index) -> tensor<?xi32> {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %t, %c0 : tensor<?xi32>
  %wide = affine.apply affine_map<()[s0, s1] -> (s0 * 2 + s1 + 1)>()[%n, %p]
  %size = affine.apply affine_map<()[s0, s1] -> ((s0 - s1) floordiv 2)>()[%wide, %p]
  %empty = tensor.empty(%size) : tensor<?xi32>
  %r = linalg.map ins(%t : tensor<?xi32>) outs(%empty : tensor<?xi32>) (%e: i32, %old: i32) {
    %y = arith.addi %e, %e : i32
    linalg.yield %y : i32
  }
  return %r : tensor<?xi32>
}

func.func private @halves_and_remainder(%t: tensor<?xi32>) -> tensor<?xi32> {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %n = tensor.dim %t, %c0 : tensor<?xi32>
  %half = arith.divui %n, %c2 : index
  %odd = arith.remui %n, %c2 : index
  %even = arith.muli %c2, %half : index
  %size = arith.addi %odd, %even : index
  %empty = tensor.empty(%size) : tensor<?xi32>
  %r = linalg.map ins(%t : tensor<?xi32>) outs(%empty : tensor<?xi32>) (%e: i32, %old: i32) {
    %y = arith.addi %e, %e : i32
    linalg.yield %y : i32
  }
  return %r : tensor<?xi32>
}

func.func private @clamped(%t: tensor<?xi32>) -> tensor<?xi32> {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %n = tensor.dim %t, %c0 : tensor<?xi32>
  %padded = arith.addi %n, %c2 : index
  %size = arith.minsi %padded, %n : index
  %empty = tensor.empty(%size) : tensor<?xi32>
  %r = linalg.map ins(%t : tensor<?xi32>) outs(%empty : tensor<?xi32>) (%e: i32, %old: i32) {
    %y = arith.addi %e, %e : i32
    linalg.yield %y : i32
  }
  return %r : tensor<?xi32>
}

func.func private @reshaped(%t: tensor<?xi32>) -> tensor<?xi32> {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %n = tensor.dim %t, %c0 : tensor<?xi32>
  %rows = arith.divui %n, %c3 : index
  %matrix = tensor.expand_shape %t [[0, 1]] output_shape [%rows, 3] : tensor<?xi32> into tensor<?x3xi32>
  %x = tensor.extract %matrix[%c0, %c2] : tensor<?x3xi32>
  %size = arith.muli %c3, %rows : index
  %empty = tensor.empty(%size) : tensor<?xi32>
  %r = linalg.map ins(%t : tensor<?xi32>) outs(%empty : tensor<?xi32>) (%e: i32, %old: i32) {
    %y = arith.addi %e, %x : i32
    linalg.yield %y : i32
  }
  return %r : tensor<?xi32>
}

func.func private @halved_first(%t: tensor<?xi32>) -> tensor<?xi32> {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %n = tensor.dim %t, %c0 : tensor<?xi32>
  %half = arith.divui %n, %c2 : index
  %size = arith.muli %half, %c2 : index
  %empty = tensor.empty(%size) : tensor<?xi32>
  %r = linalg.map ins(%t : tensor<?xi32>) outs(%empty : tensor<?xi32>) (%e: i32, %old: i32) {
    %y = arith.addi %e, %e : i32
    linalg.yield %y : i32
  }
  return %r : tensor<?xi32>
}

func.func private @may_overflow(%t: tensor<?xi32>, %p: index) -> tensor<?xi32> {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %n = tensor.dim %t, %c0 : tensor<?xi32>
  %padded = arith.addi %n, %p : index
  %wide = arith.muli %padded, %c2 : index
  %half = arith.divsi %wide, %c2 : index
  %size = arith.subi %half, %p : index
  %empty = tensor.empty(%size) : tensor<?xi32>
  %r = linalg.map ins(%t : tensor<?xi32>) outs(%empty : tensor<?xi32>) (%e: i32, %old: i32) {
    %y = arith.addi %e, %e : i32
    linalg.yield %y : i32
  }
  return %r : tensor<?xi32>
}

func.func private @cropped_more(%t: tensor<?xi32>) -> tensor<?xi32> {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %n = tensor.dim %t, %c0 : tensor<?xi32>
  %padded = arith.addi %n, %c2 : index
  %size = arith.subi %padded, %c3 : index
  %empty = tensor.empty(%size) : tensor<?xi32>
  %r = linalg.map ins(%t : tensor<?xi32>) outs(%empty : tensor<?xi32>) (%e: i32, %old: i32) {
    %y = arith.addi %e, %e : i32
    linalg.yield %y : i32
  }
  return %r : tensor<?xi32>
}

func.func @main(%x: i32, %p: index, %q: index) -> tensor<?xi32> {
  %c6 = arith.constant 6 : index
  %t0 = tensor.splat %x[%c6] : tensor<?xi32>
  %t1 = call @padded_and_cropped(%t0) : (tensor<?xi32>) -> tensor<?xi32>
  %t2 = call @padded_by_unknown_amounts(%t1, %p, %q) : (tensor<?xi32>, index, index) -> tensor<?xi32>
  %t3 = call @joined_and_halved(%t2) : (tensor<?xi32>) -> tensor<?xi32>
  %t4 = call @shifted(%t3) : (tensor<?xi32>) -> tensor<?xi32>
  %t5 = call @strided_and_rounded_up(%t4) : (tensor<?xi32>) -> tensor<?xi32>
  %t6 = call @affine(%t5, %p) : (tensor<?xi32>, index) -> tensor<?xi32>
  %t7 = call @halves_and_remainder(%t6) : (tensor<?xi32>) -> tensor<?xi32>
  %t8 = call @clamped(%t7) : (tensor<?xi32>) -> tensor<?xi32>
  %t9 = call @reshaped(%t8) : (tensor<?xi32>) -> tensor<?xi32>
  %t10 = call @halved_first(%t9) : (tensor<?xi32>) -> tensor<?xi32>
  %t11 = call @may_overflow(%t10, %p) : (tensor<?xi32>, index) -> tensor<?xi32>
  return %t11 : tensor<?xi32>
}
