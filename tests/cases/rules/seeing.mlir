// bufsat explain --effort 0 --no-default-rules --rules tests/cases/rules/seeing.rules --function f

func.func private @f(%m: memref<8x16xindex>, %w: memref<?x4xindex> {acme.role = "weights", acme.bank = 3}, %k: index, %i: index)
    -> (index {acme.port = 9}) attributes {acme.unit = "vector", acme.lanes = 32} {
  %c1 = arith.constant 1 : index
  %c12 = arith.constant 12 : index
  %part = memref.subview %m[2, 4] [3, 2] [1, 3] : memref<8x16xindex> to memref<3x2xindex, strided<[16, 3], offset: 36>>
  %x = memref.load %part[%i, %i] : memref<3x2xindex, strided<[16, 3], offset: 36>>
  %y = memref.load %m[%c1, %c12] : memref<8x16xindex>
  %z = memref.load %w[%k, %x] : memref<?x4xindex>
  %sum = arith.addi %y, %z {acme.tag = "total"} : index
  return %sum : index
}

func.func @main(%m: memref<8x16xindex>, %w: memref<?x4xindex>) -> index {
  %c0 = arith.constant 0 : index
  %c7 = arith.constant 7 : index
  %i = call @f(%m, %w, %c7, %c0) : (memref<8x16xindex>, memref<?x4xindex>, index, index) -> index
  %j = call @f(%m, %w, %c7, %i) : (memref<8x16xindex>, memref<?x4xindex>, index, index) -> index
  return %j : index
}
