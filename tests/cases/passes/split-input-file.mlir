// bufsat opt -split-input-file
// bufsat opt -split-input-file -canonicalize
func.func @same_name() {
  return
}

// -----

func.func @same_name() -> f32 {
  return %undefined : f32
}

// -----

func.func @same_name() {
  return
}
