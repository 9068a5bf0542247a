// bufsat opt --one-shot-bufferize="bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map"
// A write outside the inserted part must not reach the shared output, though nothing runs beside it.
func.func @f(%t: tensor<8xi32>, %half: tensor<4xi32>, %x: i32) -> tensor<8xi32> {
  %c7 = arith.constant 7 : index
  %r = scf.forall (%i) in (1) shared_outs(%o = %t) -> tensor<8xi32> {
    %aside = tensor.insert %x into %o[%c7] : tensor<8xi32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %half into %o[%i] [4] [1] : tensor<4xi32> into tensor<8xi32>
    }
  }
  return %r : tensor<8xi32>
}
