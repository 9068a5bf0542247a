// bufsat opt --split-input-file --workspace --modify-public-functions
// Two small temporaries with `alignment = 32` are live together in a private function.
// If `--workspace` packs them into one buffer, each must still start at a multiple of 32 bytes.

func.func private @kernel(memref<2xf32>, memref<2xf32>) attributes {llvm.emit_c_interface}

func.func private @step() {
  %first = memref.alloc() {alignment = 32} : memref<2xf32>
  %second = memref.alloc() {alignment = 32} : memref<2xf32>
  func.call @kernel(%first, %second) : (memref<2xf32>, memref<2xf32>) -> ()
  memref.dealloc %first : memref<2xf32>
  memref.dealloc %second : memref<2xf32>
  return
}

func.func @steps(%count: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %count step %c1 {
    func.call @step() : () -> ()
  }
  return
}
// -----
// `tf.aliasing_output = N` says that the argument's buffer is to hold result N. Here the two arguments name each
// other's result. Neither may be left holding a result that it does not name.

func.func @swap_and_update(%a: tensor<4xf32> {tf.aliasing_output = 1 : i32},
                           %b: tensor<4xf32> {tf.aliasing_output = 0 : i32}) -> (tensor<4xf32>, tensor<4xf32>) {
  %empty = tensor.empty() : tensor<4xf32>
  %squared = linalg.square ins(%a : tensor<4xf32>) outs(%empty : tensor<4xf32>) -> tensor<4xf32>
  %negated = linalg.negf ins(%b : tensor<4xf32>) outs(%empty : tensor<4xf32>) -> tensor<4xf32>
  return %squared, %negated : tensor<4xf32>, tensor<4xf32>
}
// -----
// A private function's parameter is marked `llvm.noalias`, so no other parameter may reach its buffer.
// Either the caller passes another buffer as the out-param, or the attribute is dropped.

memref.global "private" constant @twos : memref<16xf64> = dense<-2.0>

func.func private @negate(%values: memref<16xf64> {llvm.noalias}) -> memref<16xf64> {
  %negated = memref.alloc() : memref<16xf64>
  linalg.negf ins(%values : memref<16xf64>) outs(%negated : memref<16xf64>)
  return %negated : memref<16xf64>
}

func.func @main() -> f64 {
  %c3 = arith.constant 3 : index
  %five = arith.constant -5.0 : f64
  %fives = memref.alloc() : memref<16xf64>
  linalg.fill ins(%five : f64) outs(%fives : memref<16xf64>)
  %first = func.call @negate(%fives) : (memref<16xf64>) -> memref<16xf64>
  %x = memref.load %first[%c3] : memref<16xf64>
  %twos = memref.get_global @twos : memref<16xf64>
  %second = func.call @negate(%twos) : (memref<16xf64>) -> memref<16xf64>
  %y = memref.load %second[%c3] : memref<16xf64>
  %sum = arith.addf %x, %y : f64
  return %sum : f64
}
