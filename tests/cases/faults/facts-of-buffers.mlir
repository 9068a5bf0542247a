// bufsat opt --split-input-file
// A tile is built in an aligned buffer with an aligned store, and then copied to an argument of unknown alignment.
// The store and the `assume_alignment` must not be moved to that argument: the driver's is 4 bytes off.

func.func @splat_into(%x: f32, %out: memref<16xf32>) {
  %c0 = arith.constant 0 : index
  %tile = memref.alloc() {alignment = 64} : memref<16xf32>
  memref.assume_alignment %tile, 64 : memref<16xf32>
  %lanes = vector.broadcast %x : f32 to vector<16xf32>
  vector.store %lanes, %tile[%c0] {alignment = 64} : memref<16xf32>, vector<16xf32>
  memref.copy %tile, %out : memref<16xf32> to memref<16xf32>
  memref.dealloc %tile : memref<16xf32>
  return
}
// -----
// A private function returns a buffer that it allocated with `alignment = 64`. Its caller has a dead buffer of that type
// without an alignment. If the result becomes an out-param, what the caller passes must be aligned too.

func.func private @aligned_fill(memref<8xf32>, f32) attributes {llvm.emit_c_interface}

func.func private @make(%x: f32) -> memref<8xf32> {
  %made = memref.alloc() {alignment = 64} : memref<8xf32>
  func.call @aligned_fill(%made, %x) : (memref<8xf32>, f32) -> ()
  return %made : memref<8xf32>
}

func.func @round_trip(%x: f32, %i: index) -> f32 {
  %plain = memref.alloc() : memref<8xf32>
  linalg.fill ins(%x : f32) outs(%plain : memref<8xf32>)
  %y = memref.load %plain[%i] : memref<8xf32>
  memref.dealloc %plain : memref<8xf32>
  %made = func.call @make(%y) : (f32) -> memref<8xf32>
  %z = memref.load %made[%i] : memref<8xf32>
  memref.dealloc %made : memref<8xf32>
  return %z : f32
}
// -----
// A buffer with `alignment = 64` is allocated just after one without an alignment has died, and goes to a kernel.
// Whatever memory it is given must be aligned to 64 bytes.

func.func private @plain_kernel(memref<8xf32>)
func.func private @aligned_kernel(memref<8xf32>)

func.func @run_both() {
  %plain = memref.alloc() : memref<8xf32>
  func.call @plain_kernel(%plain) : (memref<8xf32>) -> ()
  memref.dealloc %plain : memref<8xf32>
  %aligned = memref.alloc() {alignment = 64} : memref<8xf32>
  func.call @aligned_kernel(%aligned) : (memref<8xf32>) -> ()
  memref.dealloc %aligned : memref<8xf32>
  return
}
// -----
// A private function has `llvm.emit_c_interface`, so C calls it through `_mlir_ciface_squares`.
// It must keep the plain convention of a public function: it returns a new buffer, which the caller frees.

func.func private @squares(%values: tensor<4xf32>) -> tensor<4xf32> attributes {llvm.emit_c_interface} {
  %empty = tensor.empty() : tensor<4xf32>
  %squares = linalg.square ins(%values : tensor<4xf32>) outs(%empty : tensor<4xf32>) -> tensor<4xf32>
  return %squares : tensor<4xf32>
}

func.func @fourth_power(%x: f32, %i: index) -> f32 {
  %values = tensor.splat %x : tensor<4xf32>
  %second = func.call @squares(%values) : (tensor<4xf32>) -> tensor<4xf32>
  %fourth = func.call @squares(%second) : (tensor<4xf32>) -> tensor<4xf32>
  %value = tensor.extract %fourth[%i] : tensor<4xf32>
  return %value : f32
}
// -----
// A callee copies a view with stride 0 into a new buffer, and stores to one element of the copy.
// The copy must stay, since the view's elements are one and the same: the last element is still 1.

func.func private @f(%s: memref<4xf64, strided<[?], offset: ?>>) -> f64 {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %five = arith.constant 5.0 : f64
  %b = memref.alloc() : memref<4xf64>
  memref.copy %s, %b : memref<4xf64, strided<[?], offset: ?>> to memref<4xf64>
  memref.store %five, %b[%c0] : memref<4xf64>
  %x = memref.load %b[%c3] : memref<4xf64>
  return %x : f64
}
func.func @main() -> f64 {
  %c0 = arith.constant 0 : index
  %one = arith.constant 1.0 : f64
  %a = memref.alloc() : memref<4xf64>
  linalg.fill ins(%one : f64) outs(%a : memref<4xf64>)
  %v = memref.subview %a[0] [4] [%c0] : memref<4xf64> to memref<4xf64, strided<[?]>>
  %w = memref.cast %v : memref<4xf64, strided<[?]>> to memref<4xf64, strided<[?], offset: ?>>
  %r = func.call @f(%w) : (memref<4xf64, strided<[?], offset: ?>>) -> f64
  return %r : f64
}
// -----
// A loop runs once per part, and sizes a temporary by `total ceildiv parts`. With no parts it never divides.
// The division must not run ahead of the loop, where it would trap.

func.func @double_per_part(%total: index, %parts: index, %x: f64) -> f64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %result = scf.for %i = %c0 to %parts step %c1 iter_args(%so_far = %x) -> f64 {
    %size = affine.apply affine_map<()[total, parts] -> (total ceildiv parts)>()[%total, %parts]
    %part = tensor.splat %so_far[%size] : tensor<?xf64>
    %end = arith.subi %size, %c1 : index
    %last = tensor.extract %part[%end] : tensor<?xf64>
    %next = arith.addf %so_far, %last : f64
    scf.yield %next : f64
  }
  return %result : f64
}

func.func @main() -> f64 {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %c10 = arith.constant 10 : index
  %one = arith.constant 1.0 : f64
  %four_parts = func.call @double_per_part(%c10, %c4, %one) : (index, index, f64) -> f64
  %no_parts = func.call @double_per_part(%c10, %c0, %one) : (index, index, f64) -> f64
  %sum = arith.addf %four_parts, %no_parts : f64
  return %sum : f64
}
