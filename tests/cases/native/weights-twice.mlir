// bufsat opt --weights /dev/null
// A second file would replace the first, which has the only copy of the constants.
func.func @f(%weights: memref<64xi8> {bufsat.weights}) {
  return
}
