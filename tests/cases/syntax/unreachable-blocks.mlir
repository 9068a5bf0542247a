// bufsat opt
// bufsat opt --canonicalize
// A block that never runs may use values in any order.
func.func @f() {
  return
^never:
  %x = arith.addi %x, %later : index
  %later = arith.constant 1 : index
  cf.br ^never
}
