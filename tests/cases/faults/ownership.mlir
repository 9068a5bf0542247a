// bufsat opt --split-input-file
// An indirect call reaches either a function that returns a new memref or one that returns a constant global.
// The new buffer must be freed, and the global must not be.

memref.global "private" constant @twos : memref<4xf64> = dense<2.0>

func.func private @computed() -> memref<4xf64> {
  %three = arith.constant 3.0 : f64
  %new = memref.alloc() : memref<4xf64>
  linalg.fill ins(%three : f64) outs(%new : memref<4xf64>)
  return %new : memref<4xf64>
}

func.func private @stored() -> memref<4xf64> {
  %twos = memref.get_global @twos : memref<4xf64>
  return %twos : memref<4xf64>
}

func.func private @first_of(%source: () -> memref<4xf64>) -> f64 {
  %c0 = arith.constant 0 : index
  %values = func.call_indirect %source() : () -> memref<4xf64>
  %first = memref.load %values[%c0] : memref<4xf64>
  return %first : f64
}

func.func @main() -> f64 {
  %computed = func.constant @computed : () -> memref<4xf64>
  %stored = func.constant @stored : () -> memref<4xf64>
  %x = func.call @first_of(%computed) : (() -> memref<4xf64>) -> f64
  %y = func.call @first_of(%stored) : (() -> memref<4xf64>) -> f64
  %sum = arith.addf %x, %y : f64
  return %sum : f64
}
// -----
// A function always frees its parameter, and reads a conditional that yields either that parameter or a new buffer.
// The new buffer, which no callee sees, must be freed too.

func.func private @f(%p: memref<4xf64>, %c: i1) -> f64 {
  %c0 = arith.constant 0 : index
  %two = arith.constant 2.0 : f64
  %j = scf.if %c -> memref<4xf64> {
    %a = memref.alloc() : memref<4xf64>
    linalg.fill ins(%two : f64) outs(%a : memref<4xf64>)
    scf.yield %a : memref<4xf64>
  } else {
    scf.yield %p : memref<4xf64>
  }
  %x = memref.load %j[%c0] : memref<4xf64>
  memref.dealloc %p : memref<4xf64>
  return %x : f64
}
func.func @main() -> f64 {
  %t = arith.constant true
  %one = arith.constant 1.0 : f64
  %a = memref.alloc() : memref<4xf64>
  linalg.fill ins(%one : f64) outs(%a : memref<4xf64>)
  %r = func.call @f(%a, %t) : (memref<4xf64>, i1) -> f64
  return %r : f64
}
// -----
// A callee appends to a list, and grows it with `memref.realloc` when it is full. The program frees nothing itself.
// Every buffer must be freed exactly once, by the default pipeline and by `--buffer-deallocation-pipeline`.

func.func private @push(%list: memref<?xf64>, %length: index, %x: f64) -> memref<?xf64> {
  %c0 = arith.constant 0 : index
  %capacity = memref.dim %list, %c0 : memref<?xf64>
  %full = arith.cmpi eq, %length, %capacity : index
  %roomy = scf.if %full -> memref<?xf64> {
    %twice = arith.addi %capacity, %capacity : index
    %grown = memref.realloc %list(%twice) : memref<?xf64> to memref<?xf64>
    scf.yield %grown : memref<?xf64>
  } else {
    scf.yield %list : memref<?xf64>
  }
  memref.store %x, %roomy[%length] : memref<?xf64>
  return %roomy : memref<?xf64>
}

func.func @main() -> f64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c6 = arith.constant 6 : index
  %c7 = arith.constant 7 : index
  %empty = memref.alloc(%c1) : memref<?xf64>
  %list = scf.for %i = %c0 to %c7 step %c1 iter_args(%so_far = %empty) -> memref<?xf64> {
    %n = arith.index_cast %i : index to i64
    %x = arith.sitofp %n : i64 to f64
    %longer = func.call @push(%so_far, %i, %x) : (memref<?xf64>, index, f64) -> memref<?xf64>
    scf.yield %longer : memref<?xf64>
  }
  %second = memref.load %list[%c1] : memref<?xf64>
  %last = memref.load %list[%c6] : memref<?xf64>
  %sum = arith.addf %second, %last : f64
  return %sum : f64
}

// -----

// A public function returns a constant global on one path and a new buffer on the other. It is called once each way.
// The new buffer must be freed, and the global must not be.

memref.global "private" constant @defaults : memref<4xf64> = dense<2.0>

func.func @settings(%custom: i1, %x: f64) -> memref<4xf64> {
  %settings = scf.if %custom -> memref<4xf64> {
    %new = memref.alloc() : memref<4xf64>
    linalg.fill ins(%x : f64) outs(%new : memref<4xf64>)
    scf.yield %new : memref<4xf64>
  } else {
    %defaults = memref.get_global @defaults : memref<4xf64>
    scf.yield %defaults : memref<4xf64>
  }
  return %settings : memref<4xf64>
}

func.func @main() -> f64 {
  %c1 = arith.constant 1 : index
  %true = arith.constant true
  %false = arith.constant false
  %three = arith.constant 3.0 : f64
  %custom = func.call @settings(%true, %three) : (i1, f64) -> memref<4xf64>
  %plain = func.call @settings(%false, %three) : (i1, f64) -> memref<4xf64>
  %x = memref.load %custom[%c1] : memref<4xf64>
  %y = memref.load %plain[%c1] : memref<4xf64>
  %sum = arith.addf %x, %y : f64
  return %sum : f64
}
