// bufsat run --entry aligned --arg 8
// bufsat run --entry aligned --arg 1
// bufsat run --entry assumes_too_much
// bufsat run --entry writes_read_only --arg 4=1
// bufsat run --entry shares_exclusive --arg 4=1
// bufsat run --entry fills_repeated --arg 4=1
// bufsat run --entry gathers_strided --arg 4=1
func.func @aligned(%at: index) {
  %one = arith.constant 1 : i32
  %a = memref.alloca() {alignment = 64} : memref<16xi32>
  memref.store %one, %a[%at] {alignment = 32} : memref<16xi32>
  return
}
func.func @assumes_too_much() {
  %a = memref.alloca() : memref<16xi32>
  %b = memref.assume_alignment %a, 64 : memref<16xi32>
  return
}
func.func @writes_read_only(%a: memref<4xi32> {llvm.readonly}) {
  %one = arith.constant 1 : i32
  linalg.fill ins(%one : i32) outs(%a : memref<4xi32>)
  return
}
func.func private @double(%from: memref<4xi32> {llvm.noalias}, %to: memref<4xi32>) {
  linalg.add ins(%from, %from : memref<4xi32>, memref<4xi32>) outs(%to : memref<4xi32>)
  return
}
func.func @shares_exclusive(%a: memref<4xi32>) {
  call @double(%a, %a) : (memref<4xi32>, memref<4xi32>) -> ()
  return
}
func.func @fills_repeated(%a: memref<4xi32>) {
  %c0 = arith.constant 0 : index
  %b = memref.alloca() : memref<4xi32>
  %view = memref.subview %b[0] [4] [%c0] : memref<4xi32> to memref<4xi32, strided<[?]>>
  memref.copy %a, %view : memref<4xi32> to memref<4xi32, strided<[?]>>
  return
}
func.func @gathers_strided(%a: memref<4xi32, strided<[?]>>) -> vector<2xi32> {
  %c0 = arith.constant 0 : index
  %at = arith.constant dense<[3, 0]> : vector<2xi32>
  %all = arith.constant dense<true> : vector<2xi1>
  %v = vector.gather %a[%c0] [%at], %all, %at
    : memref<4xi32, strided<[?]>>, vector<2xi32>, vector<2xi1>, vector<2xi32> into vector<2xi32>
  return %v : vector<2xi32>
}
