// bufsat opt --pin ramp:result0=out-param --pin swap:result0=out-param
// @ramp builds its result in the out-param, although its type hides the size.
// In @swap the allocation runs again while its last buffer is still read, so it must stay apart from the out-param.
func.func private @ramp(%x: i32) -> tensor<?xi32> {
  %empty = tensor.empty() : tensor<8xi32>
  %filled = linalg.fill ins(%x : i32) outs(%empty : tensor<8xi32>) -> tensor<8xi32>
  %ones = arith.constant dense<1> : tensor<2xi32>
  %patched = tensor.insert_slice %ones into %filled[1] [2] [1] : tensor<2xi32> into tensor<8xi32>
  %hidden = tensor.cast %patched : tensor<8xi32> to tensor<?xi32>
  return %hidden : tensor<?xi32>
}

func.func private @swap(%start: memref<2xi32>, %n: index) -> memref<2xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  cf.br ^step(%start, %c0 : memref<2xi32>, index)
^step(%old: memref<2xi32>, %i: index):
  %new = memref.alloc() : memref<2xi32>
  %a = memref.load %old[%c0] : memref<2xi32>
  memref.store %a, %new[%c1] : memref<2xi32>
  %b = memref.load %old[%c1] : memref<2xi32>
  memref.store %b, %new[%c0] : memref<2xi32>
  %next = arith.addi %i, %c1 : index
  %more = arith.cmpi ult, %next, %n : index
  cf.cond_br %more, ^step(%new, %next : memref<2xi32>, index), ^done
^done:
  return %new : memref<2xi32>
}

func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %one = arith.constant 1 : i32
  %start = memref.alloca() : memref<2xi32>
  %sum = scf.for %i = %c0 to %c4 step %c1 iter_args(%so_far = %one) -> i32 {
    %ramp = func.call @ramp(%so_far) : (i32) -> tensor<?xi32>
    %x = tensor.extract %ramp[%i] : tensor<?xi32>
    %y = arith.addi %x, %one : i32
    memref.store %x, %start[%c0] : memref<2xi32>
    memref.store %y, %start[%c1] : memref<2xi32>
    %swapped = func.call @swap(%start, %c4) : (memref<2xi32>, index) -> memref<2xi32>
    %z = memref.load %swapped[%c1] : memref<2xi32>
    %total = arith.addi %so_far, %z : i32
    scf.yield %total : i32
  }
  return %sum : i32
}
