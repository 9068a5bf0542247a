// bufsat opt --mlir-print-op-generic --mlir-disable-threading --verify-each
// bufsat opt -p "builtin.module(canonicalize{ max-num-rewrites=-1 top-down=true})" --mlir-print-debuginfo --split-input-file
// bufsat opt --cse --mlir-print-debuginfo --mlir-print-local-scope
// bufsat opt --mlir-print-local-scope --print lossless
// bufsat opt --mlir-print-op-generic --mlir-version 15
#rows = affine_map<(i, j) -> (j, i)>
#file = loc("model.py":3:1)
#call = loc(callsite("forward" at #file))
!handle = !my.handle<#rows>
func.func private @open() -> !handle

// -----

#here = loc("model.py":7:5)
#there = loc(fused[#here, "matmul"])
func.func @product(%a: memref<2x2xi8> loc("a"), %c: memref<2x2xi32>) {
  %zero = arith.constant 0 : i32
  linalg.fill ins(%zero : i32) outs(%c : memref<2x2xi32>) loc(#here)
  linalg.matmul ins(%a, %a : memref<2x2xi8>, memref<2x2xi8>) outs(%c : memref<2x2xi32>) loc(#there)
  return
}
