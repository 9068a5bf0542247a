// bufsat opt
ml_program.global private mutable @blank : tensor<4xi32>
ml_program.global private @outside(#ml_program.extern : tensor<4xi32>) : tensor<4xi32>
"ml_program.global"() <{is_mutable, sym_name = "generic", sym_visibility = "public", type = tensor<f32>, value = dense<0.5> : tensor<f32>}> : () -> ()
// These stay: a `memref.global` has a static shape, a scalar needs no buffer, and another op names the last.
ml_program.global private mutable @growing(dense<0> : tensor<1xi32>) : tensor<?xi32>
ml_program.global private mutable @seed(0 : i64) : i64
ml_program.global private mutable @ordered(dense<0> : tensor<4xi32>) : tensor<4xi32>

func.func @step(%x: tensor<?xi32>) -> i64 {
  %outside = ml_program.global_load_const @outside : tensor<4xi32>
  ml_program.global_store @blank = %outside : tensor<4xi32>
  ml_program.global_store @growing = %x : tensor<?xi32>
  %token = ml_program.global_store_graph @ordered = %outside ordering(() -> !ml_program.token) : tensor<4xi32>
  %seed = ml_program.global_load @seed : i64
  return %seed : i64
}
