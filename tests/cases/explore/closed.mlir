// bufsat explore
// bufsat explore --function unforeseen --no-default-rules
// Each private function has one signature only, for another reason.
memref.global "private" @last : memref<memref<?xf32>> = uninitialized
func.func private @size() -> index

func.func private @scalar(%x: f32) -> f32 {
  return %x : f32
}

func.func private @keeps(%m: memref<?xf32>) {
  %last = memref.get_global @last : memref<memref<?xf32>>
  memref.store %m, %last[] : memref<memref<?xf32>>
  return
}

func.func private @unforeseen(%x: f32) -> memref<?xf32> {
  %n = call @size() : () -> index
  %m = memref.alloc(%n) : memref<?xf32>
  linalg.fill ins(%x : f32) outs(%m : memref<?xf32>)
  return %m : memref<?xf32>
}

func.func @main(%x: f32, %m: memref<?xf32>) -> memref<?xf32> {
  %y = call @scalar(%x) : (f32) -> f32
  call @keeps(%m) : (memref<?xf32>) -> ()
  %t = call @unforeseen(%y) : (f32) -> memref<?xf32>
  return %t : memref<?xf32>
}
