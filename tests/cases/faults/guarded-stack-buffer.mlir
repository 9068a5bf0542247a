// bufsat opt
// A large stack buffer stays under its condition.

func.func @f(%n: index) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %f1 = arith.constant 1.0 : f32
  %f9 = arith.constant 9.0 : f32
  %f0 = arith.constant 0.0 : f32
  %r = scf.for %i = %c0 to %c3 step %c1 iter_args(%x = %f0) -> f32 {
  %c = arith.cmpi slt, %n, %c4 : index
  %w = scf.if %c -> f32 {
   %a = memref.alloca() : memref<4000000xf32>
   linalg.fill ins(%f9 : f32) outs(%a : memref<4000000xf32>)
   %v = memref.load %a[%c0] : memref<4000000xf32>
   scf.yield %v : f32 } else { scf.yield %f1 : f32 }
  %s = arith.addf %w, %x : f32
  scf.yield %s : f32 }
  return %r : f32
}
