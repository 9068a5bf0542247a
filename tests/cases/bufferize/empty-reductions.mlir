// bufsat opt --verify -o /dev/null
// bufsat opt --verify -o /dev/null --one-shot-bufferize="bufferize-function-boundaries allow-return-allocs-from-loops" --buffer-deallocation-pipeline
// The body ignores the running value, but it never runs if the rows are empty.
#last = {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>], iterator_types = ["parallel", "reduction"]}
func.func private @last_of_rows(%rows: tensor<4x?xi32>, %defaults: tensor<4xi32>) -> tensor<4xi32> {
  %last = linalg.generic #last ins(%rows : tensor<4x?xi32>) outs(%defaults : tensor<4xi32>) {
  ^bb0(%element: i32, %so_far: i32):
    linalg.yield %element : i32
  } -> tensor<4xi32>
  return %last : tensor<4xi32>
}

func.func @dynamic_size(%defaults: tensor<4xi32>) -> tensor<4xi32> {
  %c0 = arith.constant 0 : index
  %rows = tensor.empty(%c0) : tensor<4x?xi32>
  %last = func.call @last_of_rows(%rows, %defaults) : (tensor<4x?xi32>, tensor<4xi32>) -> tensor<4xi32>
  return %last : tensor<4xi32>
}

func.func @static_size(%rows: tensor<4x0xi32>, %defaults: tensor<4xi32>) -> tensor<4xi32> {
  %last = linalg.reduce ins(%rows : tensor<4x0xi32>) outs(%defaults : tensor<4xi32>) dimensions = [1]
    (%element: i32, %so_far: i32) {
      linalg.yield %element : i32
    }
  return %last : tensor<4xi32>
}

func.func @on_memrefs(%rows: memref<4x0xi32>, %defaults: memref<4xi32>) -> memref<4xi32> {
  %last = memref.alloc() : memref<4xi32>
  memref.copy %defaults, %last : memref<4xi32> to memref<4xi32>
  linalg.generic #last ins(%rows : memref<4x0xi32>) outs(%last : memref<4xi32>) {
  ^bb0(%element: i32, %so_far: i32):
    linalg.yield %element : i32
  }
  return %last : memref<4xi32>
}

func.func @into_a_scalar(%row: tensor<0xi32>, %default: tensor<1xi32>) -> tensor<1xi32> {
  %last = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (0)>], iterator_types = ["reduction"]}
      ins(%row : tensor<0xi32>) outs(%default : tensor<1xi32>) {
  ^bb0(%element: i32, %so_far: i32):
    linalg.yield %element : i32
  } -> tensor<1xi32>
  return %last : tensor<1xi32>
}
