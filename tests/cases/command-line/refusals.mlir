// bufsat opt -buffer-hoist
// bufsat opt --convert-linalg-to-loops
// bufsat opt %s -one-shot-bufferize="allow-unknown-ops copy-before-write" -convert-linalg-to-loops -cse -buffer-hoisting -split-input-file -o out.mlir
// bufsat opt -p "builtin.module(func.func(linalg-generalize-named-ops),one-shot-bufferize{allow-unknown-ops})"
// bufsat opt -one-shot-bufferize=allow-unknown-op
// bufsat opt -one-shot-bufferize="analysis-heuristic=sideways"
// bufsat opt -one-shot-bufferize="buffer-alignment=48"
// bufsat opt -one-shot-bufferize="allow-unknown-ops=maybe"
// bufsat opt -buffer-hoisting=fast
// bufsat opt --pass-pipeline="builtin.module(func.func(buffer-hosting))"
// bufsat opt --pass-pipeline="builtin.module(cse"
// bufsat opt --pass-pipeline="builtin.module(one-shot-bufferize{allow-unknown-ops)"
// bufsat opt --pass-pipeline="gpu.module(cse)"
// bufsat opt --modify-public-functions --drop-equivalent-buffer-results
// bufsat opt --abi no-such-folder/abi.json
// bufsat opt --cost fastest
// bufsat opt --disable-rule returned-argumnt
// bufsat opt --rules tests/cases/command-line
// bufsat opt --ops %s %s
func.func @nothing() {
  return
}
