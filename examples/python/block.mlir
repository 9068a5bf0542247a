#map = affine_map<(d0, d1) -> (d1, d0)>
#map1 = affine_map<(d0, d1) -> (d0, d1)>
#map2 = affine_map<(d0, d1) -> ()>
#map3 = affine_map<(d0, d1) -> (d0)>
#map4 = affine_map<(d0) -> ()>
#map5 = affine_map<(d0) -> (d0)>
#map6 = affine_map<(d0, d1) -> (d0, 0)>
#map7 = affine_map<() -> ()>
module @jit_block attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @block(%arg0: tensor<6x8xf32>) -> (tensor<6x8xf32> {jax.result_info = "result"}) {
    %cst = arith.constant dense<[[0.0377190672, -0.0396314599, 0.192126796, 0.0314700343, -0.160700813, 0.108478516, 3.912000e-01, 0.284124285], [-0.211120576, -0.379626453, -0.186982334, 0.0123977941, -0.697509229, -0.065637499, -0.373773277, -0.219680205], [-0.163277701, -0.0948900505, 0.123489164, 3.127540e-01, -0.0385603979, 0.409939051, -0.199558407, 0.105453022], [0.271041065, 0.0282036886, -0.223049775, -0.2765176, -0.137317747, 0.0660585389, -0.302885443, -0.0627526715], [-4.776750e-02, 0.162253678, 0.0643977374, 0.106611811, -0.196148589, -0.0388840884, 0.235192642, 0.448029339], [-0.377719671, 0.454177141, 0.403762639, 0.234393418, 0.0793366879, -0.0941768438, 0.437406212, 0.588077486], [0.540490448, 0.394531131, 0.107214123, -0.362495601, -1.336240e-03, 0.196942478, -0.386508435, 0.118536621], [0.128959104, 0.208812818, -0.355235398, -0.198510766, -0.130930573, -0.350940585, 0.521810353, -0.148773223]]> : tensor<8x8xf32>
    %cst_0 = arith.constant dense<[[0.0986908897, -0.0775717646, 0.475041866, 0.396108299, 0.190005794, -0.661052942, 0.0156086925, 0.205105856], [0.301188469, -0.185372114, 0.546603382, -0.39612928, -0.198458403, 2.805150e-01, 0.014716384, 0.600717783], [0.0565557592, -0.18995823, -0.113269053, -0.327343822, -0.38330406, 0.189123452, 0.17434974, 0.388367653], [-0.226381734, 0.506732225, -0.0862163156, 0.472322494, -0.129835755, -0.220644981, 0.0749356151, 0.309435934], [0.048302874, -0.175658643, -0.402365923, -0.420456052, 0.150804862, 0.296913922, -0.0492883772, -0.322309464], [0.261912644, -0.38411817, -0.213920429, 0.186305359, -0.675042331, 0.11591088, -0.174492255, 0.0327839106], [-0.0227104574, 0.0606343187, 0.208251581, -0.227510929, 0.426294595, 0.21782814, 0.253119797, 0.349459201], [0.236276463, 0.253223598, 0.0226780828, -0.42803216, -0.0405135304, -0.230854392, -0.426822543, 0.0775358378]]> : tensor<8x8xf32>
    %cst_1 = arith.constant dense<[[-0.17056483, -0.308941334, -0.312900335, 0.0805251225, 0.107601583, 0.396737248, -0.00417440059, 0.312551916], [0.42067945, 0.345049679, -0.70959115, 0.368605107, 0.101886004, 0.127131402, 0.111368224, 0.114827149], [0.0958242639, -0.107673995, -0.570490599, -0.0326744169, -0.241119549, 0.324049026, -0.0866299495, 0.0250426065], [-0.254881799, -0.153186738, -0.00345991855, -0.44561255, 0.0902055353, -0.0318216756, -0.35571593, -0.719469845], [0.153915644, -0.089275211, -0.159002528, -0.0708463863, 0.544942796, -0.0149402907, 0.0259857792, -0.446121871], [0.49420172, 0.275246382, 0.320080459, 0.0143018197, 0.27499643, 0.111284047, 0.183956727, -0.0456578881], [-0.442166388, 0.308656305, -0.580487907, -7.198100e-02, -0.0613567457, -0.312858045, 0.183936939, -0.0600989088], [-0.131060496, 0.155952513, -0.142973706, 4.166940e-01, 0.105436526, -0.142299891, -0.58327949, -0.392325968]]> : tensor<8x8xf32>
    %cst_2 = arith.constant dense<"0xEDEFA63EA6BA78BCB9F3ADBD4867FC3ED203C5BE01EA33BECF2D11BE711F343E88D64BBE24713CBE0B8DF6BE5F0E603E61A5773ECB5712BE4EB6483DEA8CC6BEE5F010BE3CA7D33E32C9263D986F313F5BD371BE6C43323ED13C70BDBAD12D3EF6C70DBB6A662CBE144485BEBC786B3F4E15BEBC2AE11ABF074047BE374B503E439A19BEECF6D03EE7F7993E97313BBD931011BE62569ABE9C0757BE5846E2BECAFEB83EE654F43E5CF1C0BEAA81B5BE5CD207BF4A0C94BE11916EBF3C74AFBECA34C73E9661D4BD9F43833E183616BE2138073F8FCC743DC4B3EABDB306443F035BC7BD7594BBBE651B783DCAE13EBC96C9A33E1F908DBE8435773E6FFB823E111D4DBE2098483DFE347FBE7728343FCA4F58BE392F0BBE75B6A3BE2BA8D4BD050EE7BA65DD6B3EA08A3BBE6F4764BDA192D9BE8F2D7EBE62A5533F59EF9F3EB00D70BE996CCDBE7AD995BED63AD5BBACB12A3CE6AA64BE2B9EC5BE337ADA3EFDC10A3E7522E6BD029387BDF8AB22BE017D61BF11200E3D856FA4BE27039ABE49B044BE8DF6603E25CBB3BE3E4EDCBE0490443EFCBD673ECF4A93BEC1C42C3ED12DB3BD291DB93DFAAEC1BE7CDD7F3E11D2B83E7AB5433EA4852B3EF9DA90BF8421A03D3C23FABB84B034BDACB641BEA110883C7734FD3D4A12A2BD4B550EBEE3E3BC3ECEC8A9BE5A3B9E3E6444593D2B1577BE352AB2BD9F4F8DBE3C614F3E"> : tensor<8x16xf32>
    %cst_3 = arith.constant dense<"0x37C0D53D3C0C2BBEFD4CA9BED75FB93DEF0D933ED2E10BBD9484003EF507E7BDDE0EA63CD7F6B2BDD5A8B43DACE6E7BE34E5453E41458DBD2C54DC3D2816D1BD75D4C43DE3BEA4BE74A7B63E0DD502BF88A09FBE11CB903D4DB1E03E7CE1AA3DA15098BDD3E4DABE700A6BBD2366C3BBEFD5013FEB1D3F3E61DEEABE19A81B3FAEB1F2BDC31587BE6388E23E3C8F74BC6FBBE1BD106C863D61C6813E9293983E293BD3BEBF7B193F1D70913E2BFBE8BD087E7BBE1FD794BE809B173D131247BE23F86ABEA437793E7CFDDF3DB16CF2BD958F613E8407D23E591DA8BECE5439BE66C9903EC9DB5C3EA6488B3D438CB23E3A26A7BE1132E3BE751885BE0A95163DD08E74BE65AC15BE91C295BE89983EBED7559ABE70C5E13DC730743ECE9713BE2EB07EBD437E32BE4C33233E37DDDA3CCDDCF43EB743A8BEB7B8DE3DE864083E5674DDBDFE42333E03F5DCBE5DB9223F5623CEBE4B488D3E5634ACBE90C6B03EB967ECBD8AAB423DFD18833CA012A93E0A8FC5BD35E163BF757D69BEE6BE613DD44F07BE2D7D6C3E48F49B3EFE9435BD3ECFE4BE969BD43E665BA63EB2D2B7BDA3EA213F5D59D6BD5EA9AEBE8B893FBD258EA53E2BFE8FBEA5DA153FD8B489BE6999923E4342273E294E3DBD49F8A53E7D5EE6BEE585D03E87829CBCD8A226BE7225663EEDCCA23E2D7B6C3ED88F193FE1FFA53E8925C53EA1D825BE7CE5023D"> : tensor<16x8xf32>
    %0 = call @standardize(%arg0) : (tensor<6x8xf32>) -> tensor<6x8xf32>
    %1 = tensor.empty() : tensor<6x8xf32>
    %cst_4 = arith.constant 0.000000e+00 : f32
    %2 = linalg.fill ins(%cst_4 : f32) outs(%1 : tensor<6x8xf32>) -> tensor<6x8xf32>
    %3 = linalg.matmul ins(%0, %cst : tensor<6x8xf32>, tensor<8x8xf32>) outs(%2 : tensor<6x8xf32>) -> tensor<6x8xf32>
    %4 = linalg.matmul ins(%0, %cst_0 : tensor<6x8xf32>, tensor<8x8xf32>) outs(%2 : tensor<6x8xf32>) -> tensor<6x8xf32>
    %5 = tensor.empty() : tensor<8x6xf32>
    %6 = linalg.generic {indexing_maps = [#map, #map1], iterator_types = ["parallel", "parallel"]} ins(%4 : tensor<6x8xf32>) outs(%5 : tensor<8x6xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<8x6xf32>
    %7 = tensor.empty() : tensor<6x6xf32>
    %8 = linalg.fill ins(%cst_4 : f32) outs(%7 : tensor<6x6xf32>) -> tensor<6x6xf32>
    %9 = linalg.matmul ins(%3, %6 : tensor<6x8xf32>, tensor<8x6xf32>) outs(%8 : tensor<6x6xf32>) -> tensor<6x6xf32>
    %cst_5 = arith.constant dense<2.82842708> : tensor<f32>
    %10 = linalg.generic {indexing_maps = [#map2, #map1], iterator_types = ["parallel", "parallel"]} ins(%cst_5 : tensor<f32>) outs(%7 : tensor<6x6xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<6x6xf32>
    %11 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%9, %10 : tensor<6x6xf32>, tensor<6x6xf32>) outs(%7 : tensor<6x6xf32>) {
    ^bb0(%in: f32, %in_12: f32, %out: f32):
      %49 = arith.divf %in, %in_12 : f32
      linalg.yield %49 : f32
    } -> tensor<6x6xf32>
    %cst_6 = arith.constant 0xFF800000 : f32
    %12 = tensor.empty() : tensor<6xf32>
    %13 = linalg.fill ins(%cst_6 : f32) outs(%12 : tensor<6xf32>) -> tensor<6xf32>
    %14 = linalg.generic {indexing_maps = [#map1, #map3], iterator_types = ["parallel", "reduction"]} ins(%11 : tensor<6x6xf32>) outs(%13 : tensor<6xf32>) {
    ^bb0(%in: f32, %out: f32):
      %from_elements = tensor.from_elements %in : tensor<f32>
      %from_elements_12 = tensor.from_elements %out : tensor<f32>
      %extracted = tensor.extract %from_elements_12[] : tensor<f32>
      %extracted_13 = tensor.extract %from_elements[] : tensor<f32>
      %49 = arith.maximumf %extracted, %extracted_13 : f32
      %from_elements_14 = tensor.from_elements %49 : tensor<f32>
      %extracted_15 = tensor.extract %from_elements_14[] : tensor<f32>
      linalg.yield %extracted_15 : f32
    } -> tensor<6xf32>
    %cst_7 = arith.constant dense<0xFF800000> : tensor<f32>
    %15 = linalg.generic {indexing_maps = [#map4, #map5], iterator_types = ["parallel"]} ins(%cst_7 : tensor<f32>) outs(%12 : tensor<6xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<6xf32>
    %16 = linalg.generic {indexing_maps = [#map5, #map5, #map5], iterator_types = ["parallel"]} ins(%15, %14 : tensor<6xf32>, tensor<6xf32>) outs(%12 : tensor<6xf32>) {
    ^bb0(%in: f32, %in_12: f32, %out: f32):
      %49 = arith.maximumf %in, %in_12 : f32
      linalg.yield %49 : f32
    } -> tensor<6xf32>
    %17 = tensor.empty() : tensor<6x1xf32>
    %18 = linalg.generic {indexing_maps = [#map3, #map1], iterator_types = ["parallel", "parallel"]} ins(%16 : tensor<6xf32>) outs(%17 : tensor<6x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<6x1xf32>
    %19 = linalg.generic {indexing_maps = [#map6, #map1], iterator_types = ["parallel", "parallel"]} ins(%18 : tensor<6x1xf32>) outs(%7 : tensor<6x6xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<6x6xf32>
    %20 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%11, %19 : tensor<6x6xf32>, tensor<6x6xf32>) outs(%7 : tensor<6x6xf32>) {
    ^bb0(%in: f32, %in_12: f32, %out: f32):
      %49 = arith.subf %in, %in_12 : f32
      linalg.yield %49 : f32
    } -> tensor<6x6xf32>
    %21 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%20 : tensor<6x6xf32>) outs(%7 : tensor<6x6xf32>) {
    ^bb0(%in: f32, %out: f32):
      %49 = math.exp %in : f32
      linalg.yield %49 : f32
    } -> tensor<6x6xf32>
    %22 = linalg.fill ins(%cst_4 : f32) outs(%12 : tensor<6xf32>) -> tensor<6xf32>
    %23 = linalg.generic {indexing_maps = [#map1, #map3], iterator_types = ["parallel", "reduction"]} ins(%21 : tensor<6x6xf32>) outs(%22 : tensor<6xf32>) {
    ^bb0(%in: f32, %out: f32):
      %from_elements = tensor.from_elements %in : tensor<f32>
      %from_elements_12 = tensor.from_elements %out : tensor<f32>
      %extracted = tensor.extract %from_elements_12[] : tensor<f32>
      %extracted_13 = tensor.extract %from_elements[] : tensor<f32>
      %49 = arith.addf %extracted, %extracted_13 : f32
      %from_elements_14 = tensor.from_elements %49 : tensor<f32>
      %extracted_15 = tensor.extract %from_elements_14[] : tensor<f32>
      linalg.yield %extracted_15 : f32
    } -> tensor<6xf32>
    %24 = linalg.generic {indexing_maps = [#map3, #map1], iterator_types = ["parallel", "parallel"]} ins(%23 : tensor<6xf32>) outs(%17 : tensor<6x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<6x1xf32>
    %25 = linalg.generic {indexing_maps = [#map6, #map1], iterator_types = ["parallel", "parallel"]} ins(%24 : tensor<6x1xf32>) outs(%7 : tensor<6x6xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<6x6xf32>
    %26 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%21, %25 : tensor<6x6xf32>, tensor<6x6xf32>) outs(%7 : tensor<6x6xf32>) {
    ^bb0(%in: f32, %in_12: f32, %out: f32):
      %49 = arith.divf %in, %in_12 : f32
      linalg.yield %49 : f32
    } -> tensor<6x6xf32>
    %27 = linalg.matmul ins(%0, %cst_1 : tensor<6x8xf32>, tensor<8x8xf32>) outs(%2 : tensor<6x8xf32>) -> tensor<6x8xf32>
    %28 = linalg.matmul ins(%26, %27 : tensor<6x6xf32>, tensor<6x8xf32>) outs(%2 : tensor<6x8xf32>) -> tensor<6x8xf32>
    %29 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%arg0, %28 : tensor<6x8xf32>, tensor<6x8xf32>) outs(%1 : tensor<6x8xf32>) {
    ^bb0(%in: f32, %in_12: f32, %out: f32):
      %49 = arith.addf %in, %in_12 : f32
      linalg.yield %49 : f32
    } -> tensor<6x8xf32>
    %30 = call @standardize(%29) : (tensor<6x8xf32>) -> tensor<6x8xf32>
    %31 = tensor.empty() : tensor<6x16xf32>
    %32 = linalg.fill ins(%cst_4 : f32) outs(%31 : tensor<6x16xf32>) -> tensor<6x16xf32>
    %33 = linalg.matmul ins(%30, %cst_2 : tensor<6x8xf32>, tensor<8x16xf32>) outs(%32 : tensor<6x16xf32>) -> tensor<6x16xf32>
    %34 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%33, %33 : tensor<6x16xf32>, tensor<6x16xf32>) outs(%31 : tensor<6x16xf32>) {
    ^bb0(%in: f32, %in_12: f32, %out: f32):
      %49 = arith.mulf %in, %in_12 : f32
      linalg.yield %49 : f32
    } -> tensor<6x16xf32>
    %35 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%34, %33 : tensor<6x16xf32>, tensor<6x16xf32>) outs(%31 : tensor<6x16xf32>) {
    ^bb0(%in: f32, %in_12: f32, %out: f32):
      %49 = arith.mulf %in, %in_12 : f32
      linalg.yield %49 : f32
    } -> tensor<6x16xf32>
    %cst_8 = arith.constant dense<4.471500e-02> : tensor<f32>
    %36 = linalg.generic {indexing_maps = [#map2, #map1], iterator_types = ["parallel", "parallel"]} ins(%cst_8 : tensor<f32>) outs(%31 : tensor<6x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<6x16xf32>
    %37 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%36, %35 : tensor<6x16xf32>, tensor<6x16xf32>) outs(%31 : tensor<6x16xf32>) {
    ^bb0(%in: f32, %in_12: f32, %out: f32):
      %49 = arith.mulf %in, %in_12 : f32
      linalg.yield %49 : f32
    } -> tensor<6x16xf32>
    %38 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%33, %37 : tensor<6x16xf32>, tensor<6x16xf32>) outs(%31 : tensor<6x16xf32>) {
    ^bb0(%in: f32, %in_12: f32, %out: f32):
      %49 = arith.addf %in, %in_12 : f32
      linalg.yield %49 : f32
    } -> tensor<6x16xf32>
    %cst_9 = arith.constant dense<0.797884583> : tensor<f32>
    %39 = linalg.generic {indexing_maps = [#map2, #map1], iterator_types = ["parallel", "parallel"]} ins(%cst_9 : tensor<f32>) outs(%31 : tensor<6x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<6x16xf32>
    %40 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%39, %38 : tensor<6x16xf32>, tensor<6x16xf32>) outs(%31 : tensor<6x16xf32>) {
    ^bb0(%in: f32, %in_12: f32, %out: f32):
      %49 = arith.mulf %in, %in_12 : f32
      linalg.yield %49 : f32
    } -> tensor<6x16xf32>
    %41 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%40 : tensor<6x16xf32>) outs(%31 : tensor<6x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %49 = math.tanh %in : f32
      linalg.yield %49 : f32
    } -> tensor<6x16xf32>
    %cst_10 = arith.constant dense<1.000000e+00> : tensor<f32>
    %42 = linalg.generic {indexing_maps = [#map2, #map1], iterator_types = ["parallel", "parallel"]} ins(%cst_10 : tensor<f32>) outs(%31 : tensor<6x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<6x16xf32>
    %43 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%42, %41 : tensor<6x16xf32>, tensor<6x16xf32>) outs(%31 : tensor<6x16xf32>) {
    ^bb0(%in: f32, %in_12: f32, %out: f32):
      %49 = arith.addf %in, %in_12 : f32
      linalg.yield %49 : f32
    } -> tensor<6x16xf32>
    %cst_11 = arith.constant dense<5.000000e-01> : tensor<f32>
    %44 = linalg.generic {indexing_maps = [#map2, #map1], iterator_types = ["parallel", "parallel"]} ins(%cst_11 : tensor<f32>) outs(%31 : tensor<6x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<6x16xf32>
    %45 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%44, %43 : tensor<6x16xf32>, tensor<6x16xf32>) outs(%31 : tensor<6x16xf32>) {
    ^bb0(%in: f32, %in_12: f32, %out: f32):
      %49 = arith.mulf %in, %in_12 : f32
      linalg.yield %49 : f32
    } -> tensor<6x16xf32>
    %46 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%33, %45 : tensor<6x16xf32>, tensor<6x16xf32>) outs(%31 : tensor<6x16xf32>) {
    ^bb0(%in: f32, %in_12: f32, %out: f32):
      %49 = arith.mulf %in, %in_12 : f32
      linalg.yield %49 : f32
    } -> tensor<6x16xf32>
    %47 = linalg.matmul ins(%46, %cst_3 : tensor<6x16xf32>, tensor<16x8xf32>) outs(%2 : tensor<6x8xf32>) -> tensor<6x8xf32>
    %48 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%29, %47 : tensor<6x8xf32>, tensor<6x8xf32>) outs(%1 : tensor<6x8xf32>) {
    ^bb0(%in: f32, %in_12: f32, %out: f32):
      %49 = arith.addf %in, %in_12 : f32
      linalg.yield %49 : f32
    } -> tensor<6x8xf32>
    return %48 : tensor<6x8xf32>
  }
  func.func private @standardize(%arg0: tensor<6x8xf32>) -> tensor<6x8xf32> {
    %cst = arith.constant 0.000000e+00 : f32
    %0 = tensor.empty() : tensor<6xf32>
    %1 = linalg.fill ins(%cst : f32) outs(%0 : tensor<6xf32>) -> tensor<6xf32>
    %2 = linalg.generic {indexing_maps = [#map1, #map3], iterator_types = ["parallel", "reduction"]} ins(%arg0 : tensor<6x8xf32>) outs(%1 : tensor<6xf32>) {
    ^bb0(%in: f32, %out: f32):
      %from_elements = tensor.from_elements %in : tensor<f32>
      %from_elements_3 = tensor.from_elements %out : tensor<f32>
      %extracted = tensor.extract %from_elements_3[] : tensor<f32>
      %extracted_4 = tensor.extract %from_elements[] : tensor<f32>
      %22 = arith.addf %extracted, %extracted_4 : f32
      %from_elements_5 = tensor.from_elements %22 : tensor<f32>
      %extracted_6 = tensor.extract %from_elements_5[] : tensor<f32>
      linalg.yield %extracted_6 : f32
    } -> tensor<6xf32>
    %3 = tensor.empty() : tensor<6x1xf32>
    %4 = linalg.generic {indexing_maps = [#map3, #map1], iterator_types = ["parallel", "parallel"]} ins(%2 : tensor<6xf32>) outs(%3 : tensor<6x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<6x1xf32>
    %cst_0 = arith.constant dense<8.000000e+00> : tensor<f32>
    %5 = linalg.generic {indexing_maps = [#map2, #map1], iterator_types = ["parallel", "parallel"]} ins(%cst_0 : tensor<f32>) outs(%3 : tensor<6x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<6x1xf32>
    %6 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%4, %5 : tensor<6x1xf32>, tensor<6x1xf32>) outs(%3 : tensor<6x1xf32>) {
    ^bb0(%in: f32, %in_3: f32, %out: f32):
      %22 = arith.divf %in, %in_3 : f32
      linalg.yield %22 : f32
    } -> tensor<6x1xf32>
    %7 = tensor.empty() : tensor<6x8xf32>
    %8 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%arg0, %arg0 : tensor<6x8xf32>, tensor<6x8xf32>) outs(%7 : tensor<6x8xf32>) {
    ^bb0(%in: f32, %in_3: f32, %out: f32):
      %22 = arith.mulf %in, %in_3 : f32
      linalg.yield %22 : f32
    } -> tensor<6x8xf32>
    %9 = linalg.generic {indexing_maps = [#map1, #map3], iterator_types = ["parallel", "reduction"]} ins(%8 : tensor<6x8xf32>) outs(%1 : tensor<6xf32>) {
    ^bb0(%in: f32, %out: f32):
      %from_elements = tensor.from_elements %in : tensor<f32>
      %from_elements_3 = tensor.from_elements %out : tensor<f32>
      %extracted = tensor.extract %from_elements_3[] : tensor<f32>
      %extracted_4 = tensor.extract %from_elements[] : tensor<f32>
      %22 = arith.addf %extracted, %extracted_4 : f32
      %from_elements_5 = tensor.from_elements %22 : tensor<f32>
      %extracted_6 = tensor.extract %from_elements_5[] : tensor<f32>
      linalg.yield %extracted_6 : f32
    } -> tensor<6xf32>
    %10 = linalg.generic {indexing_maps = [#map3, #map1], iterator_types = ["parallel", "parallel"]} ins(%9 : tensor<6xf32>) outs(%3 : tensor<6x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<6x1xf32>
    %11 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%10, %5 : tensor<6x1xf32>, tensor<6x1xf32>) outs(%3 : tensor<6x1xf32>) {
    ^bb0(%in: f32, %in_3: f32, %out: f32):
      %22 = arith.divf %in, %in_3 : f32
      linalg.yield %22 : f32
    } -> tensor<6x1xf32>
    %12 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%6, %6 : tensor<6x1xf32>, tensor<6x1xf32>) outs(%3 : tensor<6x1xf32>) {
    ^bb0(%in: f32, %in_3: f32, %out: f32):
      %22 = arith.mulf %in, %in_3 : f32
      linalg.yield %22 : f32
    } -> tensor<6x1xf32>
    %13 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%11, %12 : tensor<6x1xf32>, tensor<6x1xf32>) outs(%3 : tensor<6x1xf32>) {
    ^bb0(%in: f32, %in_3: f32, %out: f32):
      %22 = arith.subf %in, %in_3 : f32
      linalg.yield %22 : f32
    } -> tensor<6x1xf32>
    %cst_1 = arith.constant dense<0> : tensor<i32>
    %14 = call @clip(%13, %cst_1) : (tensor<6x1xf32>, tensor<i32>) -> tensor<6x1xf32>
    %15 = linalg.generic {indexing_maps = [#map6, #map1], iterator_types = ["parallel", "parallel"]} ins(%6 : tensor<6x1xf32>) outs(%7 : tensor<6x8xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<6x8xf32>
    %16 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%arg0, %15 : tensor<6x8xf32>, tensor<6x8xf32>) outs(%7 : tensor<6x8xf32>) {
    ^bb0(%in: f32, %in_3: f32, %out: f32):
      %22 = arith.subf %in, %in_3 : f32
      linalg.yield %22 : f32
    } -> tensor<6x8xf32>
    %cst_2 = arith.constant dense<9.99999974E-6> : tensor<f32>
    %17 = linalg.generic {indexing_maps = [#map2, #map1], iterator_types = ["parallel", "parallel"]} ins(%cst_2 : tensor<f32>) outs(%3 : tensor<6x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<6x1xf32>
    %18 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%14, %17 : tensor<6x1xf32>, tensor<6x1xf32>) outs(%3 : tensor<6x1xf32>) {
    ^bb0(%in: f32, %in_3: f32, %out: f32):
      %22 = arith.addf %in, %in_3 : f32
      linalg.yield %22 : f32
    } -> tensor<6x1xf32>
    %19 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%18 : tensor<6x1xf32>) outs(%3 : tensor<6x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %22 = math.rsqrt %in : f32
      linalg.yield %22 : f32
    } -> tensor<6x1xf32>
    %20 = linalg.generic {indexing_maps = [#map6, #map1], iterator_types = ["parallel", "parallel"]} ins(%19 : tensor<6x1xf32>) outs(%7 : tensor<6x8xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<6x8xf32>
    %21 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%16, %20 : tensor<6x8xf32>, tensor<6x8xf32>) outs(%7 : tensor<6x8xf32>) {
    ^bb0(%in: f32, %in_3: f32, %out: f32):
      %22 = arith.mulf %in, %in_3 : f32
      linalg.yield %22 : f32
    } -> tensor<6x8xf32>
    return %21 : tensor<6x8xf32>
  }
  func.func private @clip(%arg0: tensor<6x1xf32>, %arg1: tensor<i32>) -> tensor<6x1xf32> {
    %0 = tensor.empty() : tensor<f32>
    %1 = linalg.generic {indexing_maps = [#map7, #map7], iterator_types = []} ins(%arg1 : tensor<i32>) outs(%0 : tensor<f32>) {
    ^bb0(%in: i32, %out: f32):
      %5 = arith.sitofp %in : i32 to f32
      linalg.yield %5 : f32
    } -> tensor<f32>
    %2 = tensor.empty() : tensor<6x1xf32>
    %3 = linalg.generic {indexing_maps = [#map2, #map1], iterator_types = ["parallel", "parallel"]} ins(%1 : tensor<f32>) outs(%2 : tensor<6x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<6x1xf32>
    %4 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%3, %arg0 : tensor<6x1xf32>, tensor<6x1xf32>) outs(%2 : tensor<6x1xf32>) {
    ^bb0(%in: f32, %in_0: f32, %out: f32):
      %5 = arith.maximumf %in, %in_0 : f32
      linalg.yield %5 : f32
    } -> tensor<6x1xf32>
    return %4 : tensor<6x1xf32>
  }
}
