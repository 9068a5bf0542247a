// bufsat opt --effort 0 --rules tests/cases/rules/calls.rules
// bufsat opt --effort 0
// Each private function keeps its result without the rules, and @unmarked with them too.
// Not verifiable: the rules state facts about external functions, which the interpreter does not know.

func.func private @sort(memref<?xf32>, i1) -> memref<?xf32>
func.func private @shuffle(memref<?xf32>) -> memref<?xf32>
func.func private @add_to(memref<?xf32>, memref<?xf32> {llvm.returned}) -> memref<?xf32>
func.func private @pick(memref<?xf32>, memref<?xf32>) -> memref<?xf32>
func.func private @smooth(memref<?xf32>) -> memref<?xf32>

func.func private @tidy(%m: memref<?xf32>, %up: i1) -> memref<?xf32> {
  %shuffled = call @shuffle(%m) : (memref<?xf32>) -> memref<?xf32>
  %sorted = call @sort(%shuffled, %up) : (memref<?xf32>, i1) -> memref<?xf32>
  return %sorted : memref<?xf32>
}

func.func private @marked(%a: memref<?xf32>, %b: memref<?xf32>) -> memref<?xf32> {
  %sum = call @add_to(%a, %b) : (memref<?xf32>, memref<?xf32>) -> memref<?xf32>
  return %sum : memref<?xf32>
}

func.func private @unmarked(%a: memref<?xf32>, %b: memref<?xf32>) -> memref<?xf32> {
  %either = call @pick(%a, %b) : (memref<?xf32>, memref<?xf32>) -> memref<?xf32>
  return %either : memref<?xf32>
}

func.func private @count(%m: memref<?xf32>) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %m, %c0 : memref<?xf32>
  %count = scf.for %i = %c0 to %n step %c1 iter_args(%k = %c1) -> index {
    %next = arith.addi %k, %c1 : index
    scf.yield %next : index
  }
  return %count : index
}

func.func private @edges(%m: memref<?xf32>, %x: f32) -> memref<?xf32> {
  %smooth = call @smooth(%m) : (memref<?xf32>) -> memref<?xf32>
  %n = call @count(%smooth) : (memref<?xf32>) -> index
  %r = memref.alloc(%n) : memref<?xf32>
  linalg.fill ins(%x : f32) outs(%r : memref<?xf32>)
  return %r : memref<?xf32>
}

func.func @main(%a: memref<?xf32>, %b: memref<?xf32>, %up: i1, %x: f32, %n: index) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %tidy = call @tidy(%a, %up) : (memref<?xf32>, i1) -> memref<?xf32>
  %sum = call @marked(%tidy, %b) : (memref<?xf32>, memref<?xf32>) -> memref<?xf32>
  %either = call @unmarked(%a, %sum) : (memref<?xf32>, memref<?xf32>) -> memref<?xf32>
  %last = scf.for %i = %c0 to %n step %c1 iter_args(%y = %x) -> f32 {
    %edges = func.call @edges(%either, %y) : (memref<?xf32>, f32) -> memref<?xf32>
    %next = memref.load %edges[%c0] : memref<?xf32>
    memref.dealloc %edges : memref<?xf32>
    scf.yield %next : f32
  }
  return %last : f32
}
