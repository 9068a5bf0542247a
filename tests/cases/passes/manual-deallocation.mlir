// bufsat opt
// bufsat opt --buffer-deallocation-pipeline
func.func private @use(memref<4xi32>)
func.func private @f(%n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %kept = memref.alloc() {bufferization.manual_deallocation} : memref<4xi32>
  %freed = memref.alloc() {bufferization.manual_deallocation} : memref<4xi32>
  call @use(%freed) : (memref<4xi32>) -> ()
  call @use(%kept) : (memref<4xi32>) -> ()
  scf.for %i = %c0 to %n step %c1 {
    %each = memref.alloc() {bufferization.manual_deallocation} : memref<4xi32>
    func.call @use(%each) : (memref<4xi32>) -> ()
    memref.dealloc %each {bufferization.manual_deallocation} : memref<4xi32>
  }
  memref.dealloc %freed {bufferization.manual_deallocation} : memref<4xi32>
  return
}
