// bufsat opt
// Globals come in the order of their first use, at the module's indentation, and only if they are used.
module @model {
  func.func @pick(%c: i1, %i: index) -> i32 {
    %r = scf.if %c -> i32 {
      // Stays with the op that takes its place.
      %first = arith.constant dense<[1, 2]> : tensor<2xi32>
      %x = tensor.extract %first[%i] : tensor<2xi32>
      scf.yield %x : i32
    } else {
      %unused = arith.constant dense<[5, 6]> : tensor<2xi32>
      %second = arith.constant dense_resource<blob> : tensor<2xi32>
      %x = tensor.extract %second[%i] : tensor<2xi32>
      scf.yield %x : i32
    }
    return %r : i32
  }
}

{-#
  dialect_resources: { builtin: { blob: "0x040000000300000004000000" } }
#-}
