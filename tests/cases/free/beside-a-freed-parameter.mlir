// bufsat opt
// A function that frees a parameter has its own buffers freed all the same.
#map = affine_map<(d0) -> (d0)>
module {
  func.func @main() -> f64 {
    %c2 = arith.constant 2 : index
    %alloc = memref.alloc(%c2) : memref<?xi32>
    %cst = arith.constant dense<7> : tensor<8xi32>
    call @f1(%c2, %cst, %alloc) : (index, tensor<8xi32>, memref<?xi32>) -> ()
    %c1_i32 = arith.constant 1 : i32
    %0 = arith.uitofp %c1_i32 : i32 to f64
    return %0 : f64
  }
  func.func private @f1(%arg0: index, %arg1: tensor<8xi32>, %arg2: memref<?xi32>) {
    %c3 = arith.constant 3 : index
    %0 = arith.remui %arg0, %c3 : index
    %c1_i32 = arith.constant 1 : i32
    %c3_0 = arith.constant 3 : index
    %1 = arith.remui %arg0, %c3_0 : index
    %c0 = arith.constant 0 : index
    %2 = arith.cmpi ne, %1, %c0 : index
    %3 = scf.if %2 -> (tensor<8xi32>) {
      %inserted = tensor.insert %c1_i32 into %arg1[%c0] : tensor<8xi32>
      scf.yield %inserted : tensor<8xi32>
    } else {
      scf.yield %arg1 : tensor<8xi32>
    }
    %c1 = arith.constant 1 : index
    scf.if %2 {
      %4 = arith.subi %0, %c1 : index
      %alloc = memref.alloc(%4) : memref<?xi32>
      linalg.generic {indexing_maps = [#map], iterator_types = ["parallel"]} outs(%alloc : memref<?xi32>) {
      ^bb0(%out: i32):
        %extracted = tensor.extract %3[%4] : tensor<8xi32>
        linalg.yield %extracted : i32
      }
      func.call @f1(%4, %arg1, %alloc) : (index, tensor<8xi32>, memref<?xi32>) -> ()
    } else {
    }
    memref.dealloc %arg2 : memref<?xi32>
    return
  }
}
