// bufsat run --entry use_after_free
// bufsat run --entry use_after_return
// bufsat run --entry double_free
// bufsat run --entry free_of_stack
// bufsat run --entry leak
func.func @use_after_free() -> i32 {
  %a = memref.alloc() : memref<i32>
  %view = memref.cast %a : memref<i32> to memref<i32, strided<[], offset: ?>>
  memref.dealloc %a : memref<i32>
  %x = memref.load %view[] : memref<i32, strided<[], offset: ?>>
  return %x : i32
}
func.func private @stack() -> memref<i32> {
  %a = memref.alloca() : memref<i32>
  return %a : memref<i32>
}
func.func @use_after_return() -> i32 {
  %a = call @stack() : () -> memref<i32>
  %x = memref.load %a[] : memref<i32>
  return %x : i32
}
func.func @double_free() {
  %a = memref.alloc() : memref<4xf32>
  memref.dealloc %a : memref<4xf32>
  memref.dealloc %a : memref<4xf32>
  return
}
func.func @free_of_stack() {
  %a = memref.alloca() : memref<4xf32>
  memref.dealloc %a : memref<4xf32>
  return
}
func.func @leak() {
  affine.for %i = 0 to 3 {
    %a = memref.alloc() : memref<4xf32>
  }
  return
}
