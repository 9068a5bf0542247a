// bufsat opt --one-shot-bufferize="bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map allow-return-allocs-from-loops"
func.func @pad(%t: tensor<?xf32>, %x: f32, %high: index) -> tensor<?xf32> {
  %padded = tensor.pad %t low[1] high[%high] {
  ^bb0(%i: index):
    tensor.yield %x : f32
  } : tensor<?xf32> to tensor<?xf32>
  return %padded : tensor<?xf32>
}

func.func @concat(%a: tensor<2x?xf32>, %b: tensor<2x3xf32>) -> tensor<2x?xf32> {
  %both = tensor.concat dim(1) %a, %b : (tensor<2x?xf32>, tensor<2x3xf32>) -> tensor<2x?xf32>
  return %both : tensor<2x?xf32>
}

func.func @from_elements(%x: f32, %y: f32) -> tensor<2x1xf32> {
  %t = tensor.from_elements %x, %y : tensor<2x1xf32>
  return %t : tensor<2x1xf32>
}

func.func @collapse_needs_contiguous_rows(%t: tensor<4x4xf32>, %i: index) -> f32 {
  %corner = tensor.extract_slice %t[0, 0] [2, 2] [1, 1] : tensor<4x4xf32> to tensor<2x2xf32>
  %flat = tensor.collapse_shape %corner [[0, 1]] : tensor<2x2xf32> into tensor<4xf32>
  %e = tensor.extract %flat[%i] : tensor<4xf32>
  return %e : f32
}

func.func @unranked(%t: tensor<*xf32>, %i: index) -> (index, f32) {
  %rank = tensor.rank %t : tensor<*xf32>
  %row = tensor.cast %t : tensor<*xf32> to tensor<?xf32>
  %e = tensor.extract %row[%i] : tensor<?xf32>
  return %rank, %e : index, f32
}

func.func @gather(%t: tensor<4x3xf32>, %rows: tensor<2x1xindex>) -> tensor<2x3xf32> {
  %picked = tensor.gather %t[%rows] gather_dims([0]) : (tensor<4x3xf32>, tensor<2x1xindex>) -> tensor<2x3xf32>
  return %picked : tensor<2x3xf32>
}

func.func @memory_space(%x: f32, %i: index) -> f32 {
  %blank = bufferization.alloc_tensor() {memory_space = 3 : i64} : tensor<4xf32>
  %t = tensor.insert %x into %blank[%i] : tensor<4xf32>
  %e = tensor.extract %t[%i] : tensor<4xf32>
  return %e : f32
}
