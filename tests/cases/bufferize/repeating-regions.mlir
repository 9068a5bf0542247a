// bufsat opt --one-shot-bufferize="bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map allow-return-allocs-from-loops"
func.func @generate(%t: tensor<4xi32>, %x: i32, %j: index) -> tensor<4xi32> {
  %all = tensor.generate {
  ^bb0(%i: index):
    %new = tensor.insert %x into %t[%i] : tensor<4xi32>
    %e = tensor.extract %new[%j] : tensor<4xi32>
    tensor.yield %e : i32
  } : tensor<4xi32>
  return %all : tensor<4xi32>
}

func.func @branches(%t: tensor<4xi1>, %x: i1, %i: index, %j: index) {
  cf.br ^again
^again:
  %new = tensor.insert %x into %t[%i] : tensor<4xi1>
  %read = tensor.extract %new[%j] : tensor<4xi1>
  %more = arith.xori %read, %read : i1
  cf.cond_br %more, ^again, ^done
^done:
  return
}

func.func @scratch_of_parallel_iterations(%scratch: tensor<1xi32>, %out: tensor<4xi32>) -> tensor<4xi32> {
  %all = scf.forall (%i) in (4) shared_outs(%shared = %out) -> tensor<4xi32> {
    %x = arith.index_cast %i : index to i32
    %tile = linalg.fill ins(%x : i32) outs(%scratch : tensor<1xi32>) -> tensor<1xi32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %tile into %shared[%i] [1] [1] : tensor<1xi32> into tensor<4xi32>
    }
  }
  return %all : tensor<4xi32>
}
