// bufsat opt --modify-external-functions --modify-public-functions --c-header -
// The static result goes straight to the caller's buffer. The dynamic one stays a result.
func.func private @ramp(f32) -> (tensor<64xf32>, i32)
func.func private @pair(tensor<64xf32> {bufferization.access = "read"}) -> (tensor<?xf32>, tensor<2xf32>) attributes {llvm.emit_c_interface}

func.func @run(%x: f32) -> (tensor<64xf32>, f32) {
  %c0 = arith.constant 0 : index
  %r, %status = call @ramp(%x) : (f32) -> (tensor<64xf32>, i32)
  %some, %two = call @pair(%r) : (tensor<64xf32>) -> (tensor<?xf32>, tensor<2xf32>)
  %a = tensor.extract %some[%c0] : tensor<?xf32>
  %b = tensor.extract %two[%c0] : tensor<2xf32>
  %sum = arith.addf %a, %b : f32
  %again, %ignored = call @ramp(%sum) : (f32) -> (tensor<64xf32>, i32)
  return %again, %sum : tensor<64xf32>, f32
}
