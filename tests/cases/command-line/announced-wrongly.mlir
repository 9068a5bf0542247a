// bufsat opt --verify-diagnostics --split-input-file --cse
// bufsat opt --verify-diagnostics=only-expected --split-input-file --cse
func.func @unannounced() -> i32 {
  return %missing : i32
}

// -----

func.func @other_text() -> i32 {
  return %missing : i32 // expected-error {{something else}}
}

// -----

func.func @fine() {
  return
  // expected-warning @above {{}}
}
