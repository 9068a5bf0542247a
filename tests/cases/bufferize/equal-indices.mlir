// bufsat opt --one-shot-bufferize="bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map"
// The offsets are different values, but equal, so the tile is updated where it lies.
func.func @equal(%t: tensor<16xi32>, %x: i32) -> tensor<16xi32> {
  %r = scf.forall (%i) in (4) shared_outs(%o = %t) -> tensor<16xi32> {
    %c4 = arith.constant 4 : index
    %from = affine.apply affine_map<(i) -> (i * 4)>(%i)
    %to = arith.muli %c4, %i : index
    %tile = tensor.extract_slice %o[%from] [4] [1] : tensor<16xi32> to tensor<4xi32>
    %new = tensor.insert %x into %tile[%i] : tensor<4xi32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %new into %o[%to] [4] [1] : tensor<4xi32> into tensor<16xi32>
    }
  }
  return %r : tensor<16xi32>
}

// These differ by one, so the tile is copied.
func.func @shifted(%t: tensor<16xi32>, %x: i32, %n: index) -> tensor<16xi32> {
  %from = affine.min affine_map<(n) -> (n, 8)>(%n)
  %again = affine.min affine_map<(n) -> (n, 8)>(%n)
  %to = affine.apply affine_map<(n) -> (n + 1)>(%again)
  %tile = tensor.extract_slice %t[%from] [4] [1] : tensor<16xi32> to tensor<4xi32>
  %new = linalg.fill ins(%x : i32) outs(%tile : tensor<4xi32>) -> tensor<4xi32>
  %r = tensor.insert_slice %new into %t[%to] [4] [1] : tensor<4xi32> into tensor<16xi32>
  return %r : tensor<16xi32>
}
