// bufsat opt --modify-public-functions --weights /dev/null --weights-threshold 8 --c-header -
// Resources, hexadecimal strings, lists, splats and bits move, and reach a private function through its callers.
// The blob of a constant that is too small stays, as do constants that others may name.
memref.global constant @shown : memref<2xi32> = dense<[1, 2]>
memref.global "private" constant @table : memref<2xi64> = dense<[-1, 5]> {alignment = 128}

func.func private @lookup(%i: index) -> i64 {
  %table = memref.get_global @table : memref<2xi64>
  %r = memref.load %table[%i] : memref<2xi64>
  return %r : i64
}
func.func @sum(%i: index) -> (f32, i64, i1, i8) {
  %blob = arith.constant dense_resource<blob> : tensor<2xf32>
  %hex = arith.constant dense<"0x0000a04100002042"> : tensor<2xf32>
  %list = arith.constant dense<[100.0, 2.0e2, 0x7F800000]> : tensor<3xf32>
  %splat = arith.constant dense<0.5> : tensor<5xf32>
  %bits = arith.constant dense<"0x0201"> : tensor<9xi1>
  %small = arith.constant dense_resource<small> : tensor<2xi8>
  %a = tensor.extract %blob[%i] : tensor<2xf32>
  %b = tensor.extract %hex[%i] : tensor<2xf32>
  %c = tensor.extract %list[%i] : tensor<3xf32>
  %d = tensor.extract %splat[%i] : tensor<5xf32>
  %ab = arith.addf %a, %b : f32
  %cd = arith.addf %c, %d : f32
  %all = arith.addf %ab, %cd : f32
  %found = call @lookup(%i) : (index) -> i64
  %bit = tensor.extract %bits[%i] : tensor<9xi1>
  %byte = tensor.extract %small[%i] : tensor<2xi8>
  return %all, %found, %bit, %byte : f32, i64, i1, i8
}

{-#
  dialect_resources: {
    builtin: {
      blob: "0x040000000000803F00000040",
      small: "0x010000000708",
      unused: "0x0100000009"
    }
  }
#-}
