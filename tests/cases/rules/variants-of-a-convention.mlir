// bufsat opt --rules tests/cases/rules/flat-param.rules --pin f:arg0=flat-param
// bufsat opt --rules tests/cases/rules/swapped-sizes.rules --pin f:arg0=flat-param --verify
// bufsat opt --rules tests/cases/rules/flat-param.rules --rules tests/cases/rules/swapped-sizes.rules
// A test may name a list that the program lacks. --verify tells sizes apart, and so does loading two variants of a file.

func.func private @f(%m: memref<?x?xf32>) -> index {
  %c0 = arith.constant 0 : index
  %r = memref.dim %m, %c0 : memref<?x?xf32>
  return %r : index
}
func.func @main(%m: memref<?x?xf32>) -> index {
  %r = call @f(%m) : (memref<?x?xf32>) -> index
  return %r : index
}
