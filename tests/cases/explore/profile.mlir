// bufsat run --write-profile -
// bufsat explore --measure --function grow
// bufsat explore --measure --function grow --profile tests/cases/explore/profile.json
// bufsat opt --profile tests/cases/explore/profile-of-another.json
// bufsat opt --profile rewrites/speed.cost
// The trip count, the branch and the size all come from memory, so only a run can tell them.
memref.global "private" @count : memref<index> = dense<40>

func.func private @grow(%n: index, %x: f32) -> tensor<?xf32> {
  %empty = tensor.empty(%n) : tensor<?xf32>
  %filled = linalg.fill ins(%x : f32) outs(%empty : tensor<?xf32>) -> tensor<?xf32>
  return %filled : tensor<?xf32>
}

func.func @main() -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c10 = arith.constant 10 : index
  %one = arith.constant 1.0 : f32
  %count = memref.get_global @count : memref<index>
  %n = memref.load %count[] : memref<index>
  %sum = scf.for %i = %c0 to %n step %c1 iter_args(%sofar = %one) -> f32 {
    %is_early = arith.cmpi ult, %i, %c10 : index
    %next = scf.if %is_early -> f32 {
      %size = arith.addi %i, %n : index
      %t = func.call @grow(%size, %sofar) : (index, f32) -> tensor<?xf32>
      %x = tensor.extract %t[%i] : tensor<?xf32>
      %y = arith.addf %x, %one : f32
      scf.yield %y : f32
    } else {
      scf.yield %sofar : f32
    }
    scf.yield %next : f32
  }
  return %sum : f32
}
