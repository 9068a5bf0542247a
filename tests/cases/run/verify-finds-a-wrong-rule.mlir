// bufsat opt --verify --rules tests/cases/run/verify-finds-a-wrong-rule.rules
func.func private @saved(%m: memref<i32>, %x: i32) -> memref<i32> {
  %old = bufferization.clone %m : memref<i32> to memref<i32>
  memref.store %x, %m[] : memref<i32>
  return %old : memref<i32>
}
func.func @exchange(%m: memref<i32>, %x: i32) -> i32 {
  %old = call @saved(%m, %x) : (memref<i32>, i32) -> memref<i32>
  %y = memref.load %old[] : memref<i32>
  return %y : i32
}
