// bufsat opt --split-input-file
// A subview drops the axis that MLIR expects. A buffer does not grow to a guarded index. A weak function gets no worker.
// A call loses what it said of a buffer that crosses by value.

func.func @main(%a: memref<3x3x4x1xf32, strided<[1, 3, 9, 3]>>) -> tensor<3x1x1xf32> {
  %T = bufferization.to_tensor %a restrict : memref<3x3x4x1xf32, strided<[1, 3, 9, 3]>> to tensor<3x3x4x1xf32>
  %s = tensor.extract_slice %T[0, 2, 1, 0] [3, 1, 1, 1] [1, 1, 1, 1] : tensor<3x3x4x1xf32> to tensor<3x1x1xf32>
  %r = arith.addf %s, %s : tensor<3x1x1xf32>
  return %r : tensor<3x1x1xf32>
}

// -----

func.func @main(%n: index, %x: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %big = arith.constant 4000000000 : index
  %a = memref.alloc(%n) : memref<?xf32>
  linalg.fill ins(%x : f32) outs(%a : memref<?xf32>)
  %q = arith.cmpi ugt, %n, %big : index
  scf.if %q { %z = arith.negf %x : f32
    memref.store %z, %a[%big] : memref<?xf32> }
  %v = memref.load %a[%c0] : memref<?xf32>
  return %v : f32
}

// -----

func.func @g(%a: tensor<8xf32>) -> tensor<8xf32> attributes {llvm.linkage = #llvm.linkage<weak>} {
  %c0 = arith.constant 0 : index
  %f1 = arith.constant 1.0 : f32
  %b = tensor.insert %f1 into %a[%c0] : tensor<8xf32>
  return %b : tensor<8xf32>
}

func.func @main(%x: tensor<8xf32>) -> f32 {
  %c0 = arith.constant 0 : index
  %y = call @g(%x) : (tensor<8xf32>) -> tensor<8xf32>
  %z = call @g(%y) : (tensor<8xf32>) -> tensor<8xf32>
  %v = tensor.extract %z[%c0] : tensor<8xf32>
  return %v : f32
}

// -----

func.func private @g(%a: memref<2xf32>) -> (memref<2xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %o = memref.alloc() {alignment = 64} : memref<2xf32>
  %v = memref.load %a[%c0] : memref<2xf32>
  %w = memref.load %a[%c1] : memref<2xf32>
  memref.store %v, %o[%c1] : memref<2xf32>
  memref.store %w, %o[%c0] : memref<2xf32>
  return %o : memref<2xf32>
}

func.func @main(%x: f32) -> f32 {
  %c1 = arith.constant 1 : index
  %a = memref.alloc() {alignment = 64} : memref<2xf32>
  linalg.fill ins(%x : f32) outs(%a : memref<2xf32>)
  %r = call @g(%a) {arg_attrs = [{llvm.noalias}], res_attrs = [{llvm.noalias}]} : (memref<2xf32>) -> memref<2xf32>
  %v = memref.load %r[%c1] : memref<2xf32>
  return %v : f32
}
