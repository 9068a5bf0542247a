// bufsat opt
// bufsat opt --cost speed
// A dead buffer waits for a smaller successor only if that costs less, in peak, than the allocation that it saves.

// %first would be held while %wide is.
func.func @across_the_peak(%x: memref<1024xf32>, %y: memref<1024xf64>, %z: memref<32xf32>) {
  %first = memref.alloc() : memref<1024xf32>
  linalg.exp ins(%x : memref<1024xf32>) outs(%first : memref<1024xf32>)
  linalg.add ins(%first, %x : memref<1024xf32>, memref<1024xf32>) outs(%x : memref<1024xf32>)
  %wide = memref.alloc() : memref<1024xf64>
  linalg.exp ins(%y : memref<1024xf64>) outs(%wide : memref<1024xf64>)
  linalg.add ins(%wide, %y : memref<1024xf64>, memref<1024xf64>) outs(%y : memref<1024xf64>)
  %last = memref.alloc() : memref<32xf32>
  linalg.exp ins(%z : memref<32xf32>) outs(%last : memref<32xf32>)
  linalg.add ins(%last, %z : memref<32xf32>, memref<32xf32>) outs(%z : memref<32xf32>)
  return
}

// The peak is over, so the wait is free under any cost file.
func.func @under_the_peak(%x: memref<1024xf32>, %y: memref<1024xf64>, %z: memref<32xf32>) {
  %wide = memref.alloc() : memref<1024xf64>
  linalg.exp ins(%y : memref<1024xf64>) outs(%wide : memref<1024xf64>)
  linalg.add ins(%wide, %y : memref<1024xf64>, memref<1024xf64>) outs(%y : memref<1024xf64>)
  %first = memref.alloc() : memref<1024xf32>
  linalg.exp ins(%x : memref<1024xf32>) outs(%first : memref<1024xf32>)
  linalg.add ins(%first, %x : memref<1024xf32>, memref<1024xf32>) outs(%x : memref<1024xf32>)
  %last = memref.alloc() : memref<32xf32>
  linalg.exp ins(%z : memref<32xf32>) outs(%last : memref<32xf32>)
  linalg.add ins(%last, %z : memref<32xf32>, memref<32xf32>) outs(%z : memref<32xf32>)
  return
}
