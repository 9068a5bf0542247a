// bufsat run --entry endless --max-steps 1000
// bufsat run --entry greedy --max-memory 10000
// bufsat run --entry huge
// bufsat run --entry bottomless
func.func @endless() {
  cf.br ^again
^again:
  cf.br ^again
}
func.func @greedy() {
  cf.br ^again
^again:
  %a = memref.alloc() : memref<1000xi8>
  cf.br ^again
}
func.func @huge() {
  %a = memref.alloc() : memref<1000000x1000000x1000000xf32>
  return
}
func.func @bottomless() {
  call @bottomless() : () -> ()
  return
}
