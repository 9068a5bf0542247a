// bufsat run --entry shared_temporary
// bufsat run --entry read_of_a_neighbour
// bufsat run --entry overlapping_copy
// bufsat run --entry own_temporary_and_own_element
func.func @shared_temporary() {
  %shared = memref.alloca() : memref<index>
  scf.forall (%i) in (2) {
    memref.store %i, %shared[] : memref<index>
  }
  return
}
func.func @read_of_a_neighbour() {
  %zero = arith.constant 0 : index
  %a = memref.alloca() : memref<3xindex>
  linalg.fill ins(%zero : index) outs(%a : memref<3xindex>)
  affine.parallel (%i) = (1) to (3) {
    %x = affine.load %a[%i - 1] : memref<3xindex>
    affine.store %i, %a[%i] : memref<3xindex>
  }
  return
}
func.func @overlapping_copy() {
  %a = memref.alloca() : memref<4xi32>
  %low = memref.subview %a[0] [3] [1] : memref<4xi32> to memref<3xi32, strided<[1]>>
  %high = memref.subview %a[1] [3] [1] : memref<4xi32> to memref<3xi32, strided<[1], offset: 1>>
  memref.copy %low, %high : memref<3xi32, strided<[1]>> to memref<3xi32, strided<[1], offset: 1>>
  return
}
func.func @own_temporary_and_own_element() -> memref<2xindex> {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %two = arith.constant 2 : index
  %a = memref.alloc() : memref<2xindex>
  scf.parallel (%i) = (%zero) to (%two) step (%one) {
    %own = memref.alloca() : memref<index>
    memref.store %i, %own[] : memref<index>
    %x = memref.load %own[] : memref<index>
    memref.store %x, %a[%i] : memref<2xindex>
  }
  return %a : memref<2xindex>
}
