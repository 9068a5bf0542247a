// bufsat opt --one-shot-bufferize="bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map"
// %start is made anew on each outer trip, but read on each inner one: only its update is copied.
func.func @f(%t: tensor<4xi32>, %x: i32) -> tensor<4xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  cf.br ^outer(%t, %c0 : tensor<4xi32>, index)
^outer(%carried: tensor<4xi32>, %i: index):
  %start = tensor.insert %x into %carried[%i] : tensor<4xi32>
  cf.br ^inner(%c0 : index)
^inner(%j: index):
  %old = tensor.extract %start[%c0] : tensor<4xi32>
  cf.br ^update
^update:
  %sum = arith.addi %old, %x : i32
  %new = tensor.insert %sum into %start[%c0] : tensor<4xi32>
  %next_j = arith.addi %j, %c1 : index
  %more_j = arith.cmpi ult, %next_j, %c3 : index
  cf.cond_br %more_j, ^inner(%next_j : index), ^latch
^latch:
  %last = tensor.insert %old into %new[%c3] : tensor<4xi32>
  %next_i = arith.addi %i, %c1 : index
  %more_i = arith.cmpi ult, %next_i, %c3 : index
  cf.cond_br %more_i, ^outer(%last, %next_i : tensor<4xi32>, index), ^done
^done:
  return %last : tensor<4xi32>
}
