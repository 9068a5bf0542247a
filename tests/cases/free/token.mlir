// bufsat opt
// An unknown op that gives a token may still use the buffer, so the buffer is left alone.
func.func @async(%x: f32) {
  %a = memref.alloc() : memref<4xf32>
  %t = async.execute {
    linalg.fill ins(%x : f32) outs(%a : memref<4xf32>)
    async.yield
  }
  async.await %t : !async.token
  return
}
