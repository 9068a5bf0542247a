// bufsat opt --convert-bufferization-to-memref
!any = memref<?x4xi32, strided<[?, ?], offset: ?>>
!spaced = memref<2x?xi32, strided<[?, 2], offset: 1>>

func.func @castable(%x: !any) -> !any {
  %clone = bufferization.clone %x : !any to !any
  return %clone : !any
}

// No plain allocation has this layout, so it is a view of a longer one.
func.func @spaced(%x: !spaced) -> !spaced {
  %clone = bufferization.clone %x : !spaced to !spaced
  return %clone : !spaced
}

func.func @unranked(%x: memref<2x3xi32>) -> memref<2x3xi32> {
  %any = memref.cast %x : memref<2x3xi32> to memref<*xi32>
  %clone = bufferization.clone %any : memref<*xi32> to memref<*xi32>
  %ranked = memref.cast %clone : memref<*xi32> to memref<2x3xi32>
  return %ranked : memref<2x3xi32>
}
