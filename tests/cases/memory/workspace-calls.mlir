// bufsat opt --workspace --modify-public-functions
// bufsat opt --workspace --modify-public-functions --max-size 8
// bufsat opt --workspace --modify-public-functions --max-size main:arg0=8,8
// bufsat opt --workspace --modify-public-functions --max-size main:arg7=8
// The callee's workspace has the bytes of %first, which is dead at the call.
func.func private @inner(%x: memref<?x16xf32>) {
  %c0 = arith.constant 0 : index
  %n = memref.dim %x, %c0 : memref<?x16xf32>
  %t = memref.alloc(%n) : memref<?x16xf32>
  linalg.exp ins(%x : memref<?x16xf32>) outs(%t : memref<?x16xf32>)
  linalg.add ins(%x, %t : memref<?x16xf32>, memref<?x16xf32>) outs(%x : memref<?x16xf32>)
  return
}
func.func @main(%x: memref<?x16xf32>) {
  %c0 = arith.constant 0 : index
  %n = memref.dim %x, %c0 : memref<?x16xf32>
  %first = memref.alloc(%n) : memref<?x16xf32>
  linalg.negf ins(%x : memref<?x16xf32>) outs(%first : memref<?x16xf32>)
  linalg.mul ins(%x, %first : memref<?x16xf32>, memref<?x16xf32>) outs(%x : memref<?x16xf32>)
  call @inner(%x) : (memref<?x16xf32>) -> ()
  return
}
