// bufsat explore --function some --measure --limit 2 --rules examples/bounded-sizes.rules
// bufsat opt --rules examples/bounded-sizes.rules

func.func private @some(%t: tensor<256xi32>, %k: i32) -> tensor<?xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %k7 = arith.constant 7 : i32
  %k31 = arith.constant 31 : i32
  %k63 = arith.constant 63 : i32
  %h_n = tensor.dim %t, %c0 : tensor<256xi32>
  %h = scf.for %h_i = %c0 to %h_n step %c1 iter_args(%h_h = %k) -> i32 {
    %h_x = tensor.extract %t[%h_i] : tensor<256xi32>
    %h_s = arith.shrui %h_h, %k7 : i32
    %h_t = arith.xori %h_h, %h_s : i32
    %h_m = arith.muli %h_t, %k31 : i32
    %h_a = arith.addi %h_m, %h_x : i32
    scf.yield %h_a : i32
  }
  %low = arith.andi %h, %k63 : i32
  %count = arith.index_cast %low : i32 to index
  %r_init = tensor.empty(%count) : tensor<?xi32>
  %r = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>], iterator_types = ["parallel"]} outs(%r_init : tensor<?xi32>) {
  ^bb0(%unused: i32):
    %d0 = linalg.index 0 : index
    %int = arith.index_cast %d0 : index to i32
    %sq = arith.muli %int, %int : i32
    %y = arith.addi %sq, %k : i32
    linalg.yield %y : i32
  } -> tensor<?xi32>
  return %r : tensor<?xi32>
}

func.func @main() -> f64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c32 = arith.constant 32 : index
  %k1 = arith.constant 1 : i32
  %k7 = arith.constant 7 : i32
  %k31 = arith.constant 31 : i32
  %x_init = tensor.empty() : tensor<256xi32>
  %x = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>], iterator_types = ["parallel"]} outs(%x_init : tensor<256xi32>) {
  ^bb0(%unused: i32):
    %d0 = linalg.index 0 : index
    %int = arith.index_cast %d0 : index to i32
    %seed = arith.constant 7 : i32
    %sq = arith.muli %int, %int : i32
    %y = arith.addi %sq, %seed : i32
    linalg.yield %y : i32
  } -> tensor<256xi32>
  %sum = scf.for %i = %c0 to %c32 step %c1 iter_args(%acc = %k1) -> (i32) {
    %k = arith.index_cast %i : index to i32
    %r = func.call @some(%x, %k) : (tensor<256xi32>, i32) -> tensor<?xi32>
    %next_n = tensor.dim %r, %c0 : tensor<?xi32>
    %next = scf.for %next_i = %c0 to %next_n step %c1 iter_args(%next_h = %acc) -> i32 {
      %next_x = tensor.extract %r[%next_i] : tensor<?xi32>
      %next_s = arith.shrui %next_h, %k7 : i32
      %next_t = arith.xori %next_h, %next_s : i32
      %next_m = arith.muli %next_t, %k31 : i32
      %next_a = arith.addi %next_m, %next_x : i32
      scf.yield %next_a : i32
    }
    scf.yield %next : i32
  }
  %value = arith.uitofp %sum : i32 to f64
  return %value : f64
}
