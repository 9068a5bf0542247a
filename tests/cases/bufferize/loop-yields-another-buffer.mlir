// bufsat opt --one-shot-bufferize="bufferize-function-boundaries"
// bufsat opt --one-shot-bufferize="bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map allow-return-allocs-from-loops"
// bufsat opt
func.func @swap(%a: tensor<4xi32> {bufferization.writable = true}, %b: tensor<4xi32> {bufferization.writable = true}, %n: index, %one: index) -> i32 {
  %last:2 = scf.for %i = %one to %n step %one iter_args(%now = %a, %next = %b) -> (tensor<4xi32>, tensor<4xi32>) {
    %e = tensor.extract %now[%i] : tensor<4xi32>
    %new = tensor.insert %e into %next[%one] : tensor<4xi32>
    scf.yield %new, %now : tensor<4xi32>, tensor<4xi32>
  }
  %e = tensor.extract %last#0[%one] : tensor<4xi32>
  return %e : i32
}
