// bufsat opt
// What a call hands back may be a buffer that iterations share, so a write to it needs one of its own.
func.func private @either(%c: i1, %a: tensor<8xi32>, %b: tensor<8xi32>) -> tensor<8xi32> {
  %r = arith.select %c, %a, %b : tensor<8xi32>
  return %r : tensor<8xi32>
}

func.func @lone(%t: tensor<8xi32>, %half: tensor<4xi32>, %c: i1, %x: i32) -> tensor<8xi32> {
  %r = scf.forall (%i) in (1) shared_outs(%o = %t) -> tensor<8xi32> {
    %new = tensor.empty() : tensor<8xi32>
    %some = func.call @either(%c, %o, %new) : (i1, tensor<8xi32>, tensor<8xi32>) -> tensor<8xi32>
    %aside = linalg.fill ins(%x : i32) outs(%some : tensor<8xi32>) -> tensor<8xi32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %half into %o[%i] [4] [1] : tensor<4xi32> into tensor<8xi32>
    }
  }
  return %r : tensor<8xi32>
}

func.func @many(%sums: memref<4xi32>, %c: i1, %x: i32) {
  %a = tensor.splat %x : tensor<8xi32>
  %b = tensor.splat %x : tensor<8xi32>
  scf.forall (%i) in (4) {
    %some = func.call @either(%c, %a, %b) : (i1, tensor<8xi32>, tensor<8xi32>) -> tensor<8xi32>
    %k = arith.index_cast %i : index to i32
    %own = linalg.fill ins(%k : i32) outs(%some : tensor<8xi32>) -> tensor<8xi32>
    %y = tensor.extract %own[%i] : tensor<8xi32>
    memref.store %y, %sums[%i] : memref<4xi32>
  }
  return
}
