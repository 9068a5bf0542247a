// bufsat opt
// bufsat opt --one-shot-bufferize=bufferize-function-boundaries --buffer-deallocation-pipeline
ml_program.global private mutable @cache(dense<1> : tensor<64xi32>) : tensor<64xi32>
ml_program.global private mutable @spare(dense<2> : tensor<64xi32>) : tensor<64xi32>
ml_program.global public @weights(dense<[1, 2, 3, 4]> : tensor<4xi32>) : tensor<4xi32>

// By default, the global is updated where it lies.
func.func @update(%at: index, %value: i32) {
  %old = ml_program.global_load @cache : tensor<64xi32>
  %new = tensor.insert %value into %old[%at] : tensor<64xi32>
  ml_program.global_store @cache = %new : tensor<64xi32>
  return
}

// Each tensor keeps the contents that it was loaded with.
func.func @swap() {
  %a = ml_program.global_load @cache : tensor<64xi32>
  %b = "ml_program.global_load"() <{global = @spare}> : () -> tensor<64xi32>
  ml_program.global_store @cache = %b : tensor<64xi32>
  "ml_program.global_store"(%a) <{global = @spare}> : (tensor<64xi32>) -> ()
  return
}

func.func @read_after_call(%at: index) -> i32 {
  %nine = arith.constant 9 : i32
  %old = ml_program.global_load @cache : tensor<64xi32>
  call @update(%at, %nine) : (index, i32) -> ()
  %value = tensor.extract %old[%at] : tensor<64xi32>
  return %value : i32
}

// An update that is not stored changes neither global.
func.func @not_stored(%value: i32) -> (tensor<64xi32>, tensor<4xi32>) {
  %c0 = arith.constant 0 : index
  %old = ml_program.global_load @cache : tensor<64xi32>
  %weights = ml_program.global_load_const @weights : tensor<4xi32>
  %a = tensor.insert %value into %old[%c0] : tensor<64xi32>
  %b = tensor.insert %value into %weights[%c0] : tensor<4xi32>
  return %a, %b : tensor<64xi32>, tensor<4xi32>
}
