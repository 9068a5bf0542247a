// bufsat opt --verify-diagnostics --split-input-file --cse
func.func @undefined() -> i32 {
  // expected-error @below {{%missing}}
  // expected-error-re @+1 {{`%{{[a-z]+}}`}}
  return %missing : i32
}

// -----

func.func @fine() {
  return
}
