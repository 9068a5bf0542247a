// bufsat opt --canonicalize
// Spellings that mlir-opt reads but never prints. Each comes out in the usual one.
#fast = #arith.fastmath<fast>
#order = array<i64: 1, 0>

func.func @keywords(%x: f64, %i: i32, %counter: memref<i32>) -> (f32, f32, i1, i1, i32, f64, f64, i32) {
  %nearest = arith.truncf %x "to_nearest_even" : f64 to f32
  %down = arith.truncf %x downward fastmath < nnan , ninf > : f64 to f32
  %less = arith.cmpf "olt", %x, %x fastmath #fast : f64
  %same = arith.cmpi "eq", %i, %i : i32
  %old = memref.atomic_rmw "addi" %i, %counter[] : (i32, memref<i32>) -> i32
  %sum = arith.addf %x, %x fastmath<none> : f64
  %product = arith.mulf %x, %x {fastmath = #arith<fastmath<reassoc>>} : f64
  %next = arith.addi %i, %i overflow <
    nsw
  > : i32
  return %nearest, %down, %less, %same, %old, %sum, %product, %next : f32, f32, i1, i1, i32, f64, f64, i32
}

func.func @aliases_in_lists(%grid: vector<2x3xf32>, %row: tensor<4xf32>) -> (vector<3x2xf32>, tensor<2xf32>) {
  %turned = vector.transpose %grid, #order : vector<2x3xf32> to vector<3x2xf32>
  %part = tensor.extract_slice %row[0x1] [2] [1] : tensor<4xf32> to tensor<2xf32>
  return %turned, %part : vector<3x2xf32>, tensor<2xf32>
}

func.func @dictionaries(%x: f32, %a: tensor<2x2xf32>, %b: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %filled = linalg.fill ins(%x : f32) outs(%b : tensor<2x2xf32>) {after = 1} -> tensor<2x2xf32>
  %added = linalg.add {before = 2} ins(%a, %filled : tensor<2x2xf32>, tensor<2x2xf32>)
    outs(%b : tensor<2x2xf32>) {after = 3} -> tensor<2x2xf32>
  %raised = linalg.elementwise kind=#linalg.elementwise_kind< exp > ins(%added : tensor<2x2xf32>)
    outs(%b : tensor<2x2xf32>) {after = 4} -> tensor<2x2xf32>
  %turned = linalg.transpose {before = 5} ins(%raised : tensor<2x2xf32>) outs(%b : tensor<2x2xf32>)
    permutation = [1, 0]
  return %turned : tensor<2x2xf32>
}

func.func @signed_switch(%flag: ui8) {
  cf.switch %flag : ui8, [default: ^done, 200: ^other]
^other:
  return
^done:
  return
}

func.func @no_segment_sizes() -> memref<4xf32> {
  %buffer = "memref.alloc"() : () -> memref<4xf32>
  return %buffer : memref<4xf32>
}
