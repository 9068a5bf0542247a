// bufsat opt --workspace --modify-public-functions
// The sequence grows by one element a trip. Two slots of the last size take turns.
func.func @grow(%start: tensor<?xf32>, %one: tensor<1xf32>, %trips: index) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %all = scf.for %i = %c0 to %trips step %c1 iter_args(%old = %start) -> tensor<?xf32> {
    %new = tensor.concat dim(0) %one, %old : (tensor<1xf32>, tensor<?xf32>) -> tensor<?xf32>
    scf.yield %new : tensor<?xf32>
  }
  %size = tensor.dim %all, %c0 : tensor<?xf32>
  %last = arith.subi %size, %c1 : index
  %v = tensor.extract %all[%last] : tensor<?xf32>
  return %v : f32
}
// A buffer is read two trips after it is made, so there are three slots.
func.func @shift(%start: tensor<?xf32>) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %r:2 = scf.for %i = %c1 to %c5 step %c1 iter_args(%older = %start, %old = %start) -> (tensor<?xf32>, tensor<?xf32>) {
    %new = tensor.generate %i {
    ^bb0(%at: index):
      %a = tensor.extract %older[%c0] : tensor<?xf32>
      %b = tensor.extract %old[%c0] : tensor<?xf32>
      %sum = arith.addf %a, %b : f32
      tensor.yield %sum : f32
    } : tensor<?xf32>
    scf.yield %old, %new : tensor<?xf32>, tensor<?xf32>
  }
  %v = tensor.extract %r#0[%c0] : tensor<?xf32>
  return %v : f32
}
// A tile is no larger than its step, and a size that is valid only under a condition counts only then.
func.func @tiles(%x: memref<100xf32>, %flag: i1, %n: index) {
  %c0 = arith.constant 0 : index
  %c32 = arith.constant 32 : index
  %c100 = arith.constant 100 : index
  scf.for %i = %c0 to %c100 step %c32 {
    %size = affine.min affine_map<(i) -> (32, 100 - i)>(%i)
    %part = memref.subview %x[%i] [%size] [1] : memref<100xf32> to memref<?xf32, strided<[1], offset: ?>>
    %tile = memref.alloc(%size) : memref<?xf32>
    linalg.exp ins(%part : memref<?xf32, strided<[1], offset: ?>>) outs(%tile : memref<?xf32>)
    linalg.add ins(%part, %tile : memref<?xf32, strided<[1], offset: ?>>, memref<?xf32>) outs(%part : memref<?xf32, strided<[1], offset: ?>>)
  }
  scf.if %flag {
    %part = memref.subview %x[0] [%n] [1] : memref<100xf32> to memref<?xf32, strided<[1]>>
    %head = memref.alloc(%n) : memref<?xf32>
    linalg.negf ins(%part : memref<?xf32, strided<[1]>>) outs(%head : memref<?xf32>)
    linalg.mul ins(%part, %head : memref<?xf32, strided<[1]>>, memref<?xf32>) outs(%part : memref<?xf32, strided<[1]>>)
  }
  return
}
// A result that grows is copied once at the end, which is the only allocation.
func.func @returned(%start: tensor<?xf32>, %more: tensor<?xf32>) -> tensor<?xf32> {
  %all = affine.for %i = 0 to 6 step 2 iter_args(%old = %start) -> tensor<?xf32> {
    %new = tensor.concat dim(0) %more, %old : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
    affine.yield %new : tensor<?xf32>
  }
  return %all : tensor<?xf32>
}
// It shrinks until the loop ends, so it is never larger than at first.
func.func @shrink(%start: tensor<?xf32>) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %last = scf.while (%now = %start) : (tensor<?xf32>) -> tensor<?xf32> {
    %size = tensor.dim %now, %c0 : tensor<?xf32>
    %more = arith.cmpi sgt, %size, %c1 : index
    scf.condition(%more) %now : tensor<?xf32>
  } do {
  ^bb0(%old: tensor<?xf32>):
    %size = tensor.dim %old, %c0 : tensor<?xf32>
    %fewer = arith.subi %size, %c1 : index
    %left = tensor.extract_slice %old[0] [%fewer] [1] : tensor<?xf32> to tensor<?xf32>
    %right = tensor.extract_slice %old[1] [%fewer] [1] : tensor<?xf32> to tensor<?xf32>
    %empty = tensor.empty(%fewer) : tensor<?xf32>
    %new = linalg.add ins(%left, %right : tensor<?xf32>, tensor<?xf32>) outs(%empty : tensor<?xf32>) -> tensor<?xf32>
    scf.yield %new : tensor<?xf32>
  }
  %v = tensor.extract %last[%c0] : tensor<?xf32>
  return %v : f32
}
// The turn changes only when a buffer is made, and goes on from one run of the inner loop to the next.
func.func @sometimes(%start: tensor<?xf32>, %one: tensor<1xf32>, %flags: tensor<4xi1>, %at: index) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %all = scf.for %round = %c1 to %c4 step %c1 iter_args(%outer = %start) -> tensor<?xf32> {
    %inner = scf.for %i = %c0 to %c4 step %c1 iter_args(%old = %outer) -> tensor<?xf32> {
      %flag = tensor.extract %flags[%i] : tensor<4xi1>
      %next = scf.if %flag -> tensor<?xf32> {
        %new = tensor.concat dim(0) %one, %old : (tensor<1xf32>, tensor<?xf32>) -> tensor<?xf32>
        scf.yield %new : tensor<?xf32>
      } else {
        scf.yield %old : tensor<?xf32>
      }
      scf.yield %next : tensor<?xf32>
    }
    scf.yield %inner : tensor<?xf32>
  }
  %v = tensor.extract %all[%at] : tensor<?xf32>
  return %v : f32
}
