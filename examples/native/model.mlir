// Ten steps of the heat equation on a grid, with a source added in every fourth step.
// @advance(grid, source) of ../jax-heat-stencil.mlir, as JAX 0.10.2 exported it.
#map = affine_map<() -> ()>
#map1 = affine_map<(d0, d1) -> (d0, d1)>
#map2 = affine_map<(d0, d1) -> ()>
module @jit_heat_stencil attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func @advance(%arg0: tensor<32x32xf64>, %arg1: tensor<32x32xf64>) -> tensor<32x32xf64> {
    %cst = arith.constant dense<0> : tensor<i64>
    %cst_0 = arith.constant dense<0> : tensor<i64>
    %0:4 = scf.while (%arg2 = %arg1, %arg3 = %cst_0, %arg4 = %cst, %arg5 = %arg0) : (tensor<32x32xf64>, tensor<i64>, tensor<i64>, tensor<32x32xf64>) -> (tensor<32x32xf64>, tensor<i64>, tensor<i64>, tensor<32x32xf64>) {
      %cst_1 = arith.constant dense<10> : tensor<i64>
      %1 = tensor.empty() : tensor<i1>
      %c10_i64 = arith.constant 10 : i64
      %2 = linalg.generic {indexing_maps = [#map, #map], iterator_types = []} ins(%arg3 : tensor<i64>) outs(%1 : tensor<i1>) {
      ^bb0(%in: i64, %out: i1):
        %3 = arith.cmpi slt, %in, %c10_i64 : i64
        linalg.yield %3 : i1
      } -> tensor<i1>
      %extracted = tensor.extract %2[] : tensor<i1>
      scf.condition(%extracted) %arg2, %arg3, %arg4, %arg5 : tensor<32x32xf64>, tensor<i64>, tensor<i64>, tensor<32x32xf64>
    } do {
    ^bb0(%arg2: tensor<32x32xf64>, %arg3: tensor<i64>, %arg4: tensor<i64>, %arg5: tensor<32x32xf64>):
      %1:2 = func.call @closed_call_1(%arg2, %arg4, %arg5) : (tensor<32x32xf64>, tensor<i64>, tensor<32x32xf64>) -> (tensor<i64>, tensor<32x32xf64>)
      %cst_1 = arith.constant dense<1> : tensor<i64>
      %2 = tensor.empty() : tensor<i64>
      %c1_i64 = arith.constant 1 : i64
      %3 = linalg.generic {indexing_maps = [#map, #map], iterator_types = []} ins(%arg3 : tensor<i64>) outs(%2 : tensor<i64>) {
      ^bb0(%in: i64, %out: i64):
        %4 = arith.addi %in, %c1_i64 : i64
        linalg.yield %4 : i64
      } -> tensor<i64>
      scf.yield %arg2, %3, %1#0, %1#1 : tensor<32x32xf64>, tensor<i64>, tensor<i64>, tensor<32x32xf64>
    }
    return %0#3 : tensor<32x32xf64>
  }
  func.func private @closed_call_1(%arg0: tensor<32x32xf64>, %arg1: tensor<i64>, %arg2: tensor<32x32xf64>) -> (tensor<i64>, tensor<32x32xf64>) {
    %cst = arith.constant dense<1> : tensor<i64>
    %0 = tensor.empty() : tensor<i64>
    %c1_i64 = arith.constant 1 : i64
    %1 = linalg.generic {indexing_maps = [#map, #map], iterator_types = []} ins(%arg1 : tensor<i64>) outs(%0 : tensor<i64>) {
    ^bb0(%in: i64, %out: i64):
      %11 = arith.addi %in, %c1_i64 : i64
      linalg.yield %11 : i64
    } -> tensor<i64>
    %cst_0 = arith.constant dense<4> : tensor<i64>
    %2 = call @remainder(%arg1, %cst_0) : (tensor<i64>, tensor<i64>) -> tensor<i64>
    %cst_1 = arith.constant dense<0> : tensor<i64>
    %3 = tensor.empty() : tensor<i1>
    %c0_i64 = arith.constant 0 : i64
    %4 = linalg.generic {indexing_maps = [#map, #map], iterator_types = []} ins(%2 : tensor<i64>) outs(%3 : tensor<i1>) {
    ^bb0(%in: i64, %out: i1):
      %11 = arith.cmpi eq, %in, %c0_i64 : i64
      linalg.yield %11 : i1
    } -> tensor<i1>
    %5 = call @diffuse(%arg2) : (tensor<32x32xf64>) -> tensor<32x32xf64>
    %6 = tensor.empty() : tensor<i32>
    %7 = linalg.generic {indexing_maps = [#map, #map], iterator_types = []} ins(%4 : tensor<i1>) outs(%6 : tensor<i32>) {
    ^bb0(%in: i1, %out: i32):
      %11 = arith.extui %in : i1 to i32
      linalg.yield %11 : i32
    } -> tensor<i32>
    %cst_2 = arith.constant dense<0> : tensor<i32>
    %8 = tensor.empty() : tensor<i1>
    %c0_i32 = arith.constant 0 : i32
    %9 = linalg.generic {indexing_maps = [#map, #map], iterator_types = []} ins(%7 : tensor<i32>) outs(%8 : tensor<i1>) {
    ^bb0(%in: i32, %out: i1):
      %11 = arith.cmpi eq, %in, %c0_i32 : i32
      linalg.yield %11 : i1
    } -> tensor<i1>
    %extracted = tensor.extract %9[] : tensor<i1>
    %10 = scf.if %extracted -> (tensor<32x32xf64>) {
      scf.yield %5 : tensor<32x32xf64>
    } else {
      %11 = tensor.empty() : tensor<32x32xf64>
      %12 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%5, %arg0 : tensor<32x32xf64>, tensor<32x32xf64>) outs(%11 : tensor<32x32xf64>) {
      ^bb0(%in: f64, %in_3: f64, %out: f64):
        %13 = arith.addf %in, %in_3 : f64
        linalg.yield %13 : f64
      } -> tensor<32x32xf64>
      scf.yield %12 : tensor<32x32xf64>
    }
    return %1, %10 : tensor<i64>, tensor<32x32xf64>
  }
  func.func private @remainder(%arg0: tensor<i64>, %arg1: tensor<i64>) -> tensor<i64> {
    %cst = arith.constant dense<0> : tensor<i64>
    %0 = tensor.empty() : tensor<i1>
    %c0_i64 = arith.constant 0 : i64
    %1 = linalg.generic {indexing_maps = [#map, #map], iterator_types = []} ins(%arg1 : tensor<i64>) outs(%0 : tensor<i1>) {
    ^bb0(%in: i64, %out: i1):
      %19 = arith.cmpi eq, %in, %c0_i64 : i64
      linalg.yield %19 : i1
    } -> tensor<i1>
    %cst_0 = arith.constant dense<1> : tensor<i64>
    %2 = call @_where(%1, %cst_0, %arg1) : (tensor<i1>, tensor<i64>, tensor<i64>) -> tensor<i64>
    %3 = tensor.empty() : tensor<i64>
    %4 = linalg.generic {indexing_maps = [#map, #map, #map], iterator_types = []} ins(%arg0, %2 : tensor<i64>, tensor<i64>) outs(%3 : tensor<i64>) {
    ^bb0(%in: i64, %in_7: i64, %out: i64):
      %c0_i64_8 = arith.constant 0 : i64
      %c0_i64_9 = arith.constant 0 : i64
      %c1_i64 = arith.constant 1 : i64
      %19 = arith.cmpi eq, %in_7, %c0_i64_9 : i64
      %c-9223372036854775808_i64 = arith.constant -9223372036854775808 : i64
      %20 = arith.cmpi eq, %in, %c-9223372036854775808_i64 : i64
      %c-1_i64 = arith.constant -1 : i64
      %21 = arith.cmpi eq, %in_7, %c-1_i64 : i64
      %22 = arith.andi %20, %21 : i1
      %23 = arith.ori %19, %22 : i1
      %24 = arith.select %23, %c1_i64, %in_7 : i64
      %25 = arith.remsi %in, %24 : i64
      %26 = arith.select %22, %c0_i64_8, %25 : i64
      %27 = arith.select %19, %in, %26 : i64
      linalg.yield %27 : i64
    } -> tensor<i64>
    %cst_1 = arith.constant dense<0> : tensor<i64>
    %5 = tensor.empty() : tensor<i1>
    %c0_i64_2 = arith.constant 0 : i64
    %6 = linalg.generic {indexing_maps = [#map, #map], iterator_types = []} ins(%4 : tensor<i64>) outs(%5 : tensor<i1>) {
    ^bb0(%in: i64, %out: i1):
      %19 = arith.cmpi ne, %in, %c0_i64_2 : i64
      linalg.yield %19 : i1
    } -> tensor<i1>
    %cst_3 = arith.constant dense<0> : tensor<i64>
    %7 = tensor.empty() : tensor<i1>
    %c0_i64_4 = arith.constant 0 : i64
    %8 = linalg.generic {indexing_maps = [#map, #map], iterator_types = []} ins(%4 : tensor<i64>) outs(%7 : tensor<i1>) {
    ^bb0(%in: i64, %out: i1):
      %19 = arith.cmpi slt, %in, %c0_i64_4 : i64
      linalg.yield %19 : i1
    } -> tensor<i1>
    %cst_5 = arith.constant dense<0> : tensor<i64>
    %9 = tensor.empty() : tensor<i1>
    %c0_i64_6 = arith.constant 0 : i64
    %10 = linalg.generic {indexing_maps = [#map, #map], iterator_types = []} ins(%2 : tensor<i64>) outs(%9 : tensor<i1>) {
    ^bb0(%in: i64, %out: i1):
      %19 = arith.cmpi slt, %in, %c0_i64_6 : i64
      linalg.yield %19 : i1
    } -> tensor<i1>
    %11 = tensor.empty() : tensor<i1>
    %12 = linalg.generic {indexing_maps = [#map, #map, #map], iterator_types = []} ins(%8, %10 : tensor<i1>, tensor<i1>) outs(%11 : tensor<i1>) {
    ^bb0(%in: i1, %in_7: i1, %out: i1):
      %19 = arith.cmpi ne, %in, %in_7 : i1
      linalg.yield %19 : i1
    } -> tensor<i1>
    %13 = tensor.empty() : tensor<i1>
    %14 = linalg.generic {indexing_maps = [#map, #map, #map], iterator_types = []} ins(%12, %6 : tensor<i1>, tensor<i1>) outs(%13 : tensor<i1>) {
    ^bb0(%in: i1, %in_7: i1, %out: i1):
      %19 = arith.andi %in, %in_7 : i1
      linalg.yield %19 : i1
    } -> tensor<i1>
    %15 = tensor.empty() : tensor<i64>
    %16 = linalg.generic {indexing_maps = [#map, #map, #map], iterator_types = []} ins(%4, %2 : tensor<i64>, tensor<i64>) outs(%15 : tensor<i64>) {
    ^bb0(%in: i64, %in_7: i64, %out: i64):
      %19 = arith.addi %in, %in_7 : i64
      linalg.yield %19 : i64
    } -> tensor<i64>
    %17 = tensor.empty() : tensor<i64>
    %18 = linalg.generic {indexing_maps = [#map, #map, #map, #map], iterator_types = []} ins(%14, %16, %4 : tensor<i1>, tensor<i64>, tensor<i64>) outs(%17 : tensor<i64>) {
    ^bb0(%in: i1, %in_7: i64, %in_8: i64, %out: i64):
      %19 = arith.select %in, %in_7, %in_8 : i64
      linalg.yield %19 : i64
    } -> tensor<i64>
    return %18 : tensor<i64>
  }
  func.func private @_where(%arg0: tensor<i1>, %arg1: tensor<i64>, %arg2: tensor<i64>) -> tensor<i64> {
    %0 = tensor.empty() : tensor<i64>
    %1 = linalg.generic {indexing_maps = [#map, #map, #map, #map], iterator_types = []} ins(%arg0, %arg1, %arg2 : tensor<i1>, tensor<i64>, tensor<i64>) outs(%0 : tensor<i64>) {
    ^bb0(%in: i1, %in_0: i64, %in_1: i64, %out: i64):
      %2 = arith.select %in, %in_0, %in_1 : i64
      linalg.yield %2 : i64
    } -> tensor<i64>
    return %1 : tensor<i64>
  }
  func.func private @diffuse(%arg0: tensor<32x32xf64>) -> tensor<32x32xf64> {
    %extracted_slice = tensor.extract_slice %arg0[1, 1] [30, 30] [1, 1] : tensor<32x32xf64> to tensor<30x30xf64>
    %extracted_slice_0 = tensor.extract_slice %arg0[0, 1] [30, 30] [1, 1] : tensor<32x32xf64> to tensor<30x30xf64>
    %extracted_slice_1 = tensor.extract_slice %arg0[2, 1] [30, 30] [1, 1] : tensor<32x32xf64> to tensor<30x30xf64>
    %0 = tensor.empty() : tensor<30x30xf64>
    %1 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%extracted_slice_0, %extracted_slice_1 : tensor<30x30xf64>, tensor<30x30xf64>) outs(%0 : tensor<30x30xf64>) {
    ^bb0(%in: f64, %in_9: f64, %out: f64):
      %24 = arith.addf %in, %in_9 : f64
      linalg.yield %24 : f64
    } -> tensor<30x30xf64>
    %extracted_slice_2 = tensor.extract_slice %arg0[1, 0] [30, 30] [1, 1] : tensor<32x32xf64> to tensor<30x30xf64>
    %2 = tensor.empty() : tensor<30x30xf64>
    %3 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%1, %extracted_slice_2 : tensor<30x30xf64>, tensor<30x30xf64>) outs(%2 : tensor<30x30xf64>) {
    ^bb0(%in: f64, %in_9: f64, %out: f64):
      %24 = arith.addf %in, %in_9 : f64
      linalg.yield %24 : f64
    } -> tensor<30x30xf64>
    %extracted_slice_3 = tensor.extract_slice %arg0[1, 2] [30, 30] [1, 1] : tensor<32x32xf64> to tensor<30x30xf64>
    %4 = tensor.empty() : tensor<30x30xf64>
    %5 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%3, %extracted_slice_3 : tensor<30x30xf64>, tensor<30x30xf64>) outs(%4 : tensor<30x30xf64>) {
    ^bb0(%in: f64, %in_9: f64, %out: f64):
      %24 = arith.addf %in, %in_9 : f64
      linalg.yield %24 : f64
    } -> tensor<30x30xf64>
    %cst = arith.constant dense<4.000000e+00> : tensor<f64>
    %6 = tensor.empty() : tensor<30x30xf64>
    %7 = linalg.generic {indexing_maps = [#map2, #map1], iterator_types = ["parallel", "parallel"]} ins(%cst : tensor<f64>) outs(%6 : tensor<30x30xf64>) {
    ^bb0(%in: f64, %out: f64):
      linalg.yield %in : f64
    } -> tensor<30x30xf64>
    %8 = tensor.empty() : tensor<30x30xf64>
    %9 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%7, %extracted_slice : tensor<30x30xf64>, tensor<30x30xf64>) outs(%8 : tensor<30x30xf64>) {
    ^bb0(%in: f64, %in_9: f64, %out: f64):
      %24 = arith.mulf %in, %in_9 : f64
      linalg.yield %24 : f64
    } -> tensor<30x30xf64>
    %10 = tensor.empty() : tensor<30x30xf64>
    %11 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%5, %9 : tensor<30x30xf64>, tensor<30x30xf64>) outs(%10 : tensor<30x30xf64>) {
    ^bb0(%in: f64, %in_9: f64, %out: f64):
      %24 = arith.subf %in, %in_9 : f64
      linalg.yield %24 : f64
    } -> tensor<30x30xf64>
    %cst_4 = arith.constant dense<2.000000e-01> : tensor<f64>
    %12 = tensor.empty() : tensor<30x30xf64>
    %13 = linalg.generic {indexing_maps = [#map2, #map1], iterator_types = ["parallel", "parallel"]} ins(%cst_4 : tensor<f64>) outs(%12 : tensor<30x30xf64>) {
    ^bb0(%in: f64, %out: f64):
      linalg.yield %in : f64
    } -> tensor<30x30xf64>
    %14 = tensor.empty() : tensor<30x30xf64>
    %15 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%13, %11 : tensor<30x30xf64>, tensor<30x30xf64>) outs(%14 : tensor<30x30xf64>) {
    ^bb0(%in: f64, %in_9: f64, %out: f64):
      %24 = arith.mulf %in, %in_9 : f64
      linalg.yield %24 : f64
    } -> tensor<30x30xf64>
    %16 = tensor.empty() : tensor<30x30xf64>
    %17 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%extracted_slice, %15 : tensor<30x30xf64>, tensor<30x30xf64>) outs(%16 : tensor<30x30xf64>) {
    ^bb0(%in: f64, %in_9: f64, %out: f64):
      %24 = arith.addf %in, %in_9 : f64
      linalg.yield %24 : f64
    } -> tensor<30x30xf64>
    %cst_5 = arith.constant dense<1> : tensor<i64>
    %cst_6 = arith.constant dense<1> : tensor<i64>
    %c0 = arith.constant 0 : index
    %extracted = tensor.extract %cst_5[] : tensor<i64>
    %18 = arith.index_cast %extracted : i64 to index
    %c2 = arith.constant 2 : index
    %19 = arith.maxsi %18, %c0 : index
    %20 = arith.minsi %19, %c2 : index
    %extracted_7 = tensor.extract %cst_6[] : tensor<i64>
    %21 = arith.index_cast %extracted_7 : i64 to index
    %c2_8 = arith.constant 2 : index
    %22 = arith.maxsi %21, %c0 : index
    %23 = arith.minsi %22, %c2_8 : index
    %inserted_slice = tensor.insert_slice %17 into %arg0[%20, %23] [30, 30] [1, 1] : tensor<30x30xf64> into tensor<32x32xf64>
    return %inserted_slice : tensor<32x32xf64>
  }
}

