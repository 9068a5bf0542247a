//! Each test makes a wrong rewrite by an edit of the text, which `verify` must tell from the original.

use super::{Budget, Promises, verify};
use crate::syntax::{ParseOptions, parse};

const PLAIN: Promises = Promises { frees: true, is_plain: true, keeps_signatures: true };

/// Why the rewrite is wrong, if it is. Every function must have run.
fn objection(before: &str, after: &str) -> Option<String> {
    let [before, after] = [before, after].map(|text| parse(text.to_owned().into(), &ParseOptions::default()).unwrap());
    let verdicts = verify(&before, &after, PLAIN, Budget::default());
    verdicts.iter().flatten().for_each(|verdict| assert_eq!(verdict.obstacle, None));
    verdicts.err().map(|error| error.message)
}

#[track_caller]
fn assert_caught(original: &str, (old, new): (&str, &str), expected: &str) {
    assert!(original.contains(old));
    assert_eq!(objection(original, original), None);
    let found = objection(original, &original.replace(old, new)).unwrap_or_default();
    assert!(found.contains(expected), "`{found}` does not say `{expected}`");
}

const SEND: &str = "
    func.func private @start(memref<4xi32>)
    func.func private @wait()
    func.func @send(%x: i32) {
      %message = memref.alloc() {alignment = 64} : memref<4xi32>
      linalg.fill ins(%x : i32) outs(%message : memref<4xi32>)
      call @start(%message) : (memref<4xi32>) -> ()
      // between
      call @wait() : () -> ()
      memref.dealloc %message : memref<4xi32>
      return
    }";

#[test]
fn a_leak_fails() {
    assert_caught(SEND, ("memref.dealloc", "//"), "leak");
}

#[test]
fn a_leak_fails_though_the_original_has_it_too() {
    let leaking = SEND.replace("memref.dealloc", "//");
    assert!(objection(&leaking, &leaking).is_some_and(|why| why.contains("leak")));
}

#[test]
fn only_the_buffer_that_is_stored_may_leak() {
    let original = "
        func.func @keep() {
          %cell = memref.alloca() : memref<memref<4xi32>>
          %kept = memref.alloc() : memref<4xi32>
          memref.store %kept, %cell[] : memref<memref<4xi32>>
          %other = memref.alloc() : memref<4xi32>
          memref.dealloc %other : memref<4xi32>
          return
        }";
    assert_caught(original, ("dealloc %other", "dealloc %kept"), "leak");
}

#[test]
fn an_external_function_must_see_the_same() {
    assert_caught(SEND, ("linalg.fill", "//"), "element 0 of argument 0 of `@start` is ?");
    assert_caught(SEND, ("alignment = 64", "alignment = 16"), "aligned to 16 bytes, and not to 64");
    assert_caught(SEND, ("call @wait", "//"), "a call of `@wait` is missing");
}

#[test]
fn an_external_function_keeps_its_argument() {
    assert_caught(SEND, ("// between", "memref.dealloc %message : memref<4xi32>"), "use after free");
    let overwrite = "linalg.fill ins(%x : i32) outs(%message : memref<4xi32>)";
    assert_caught(SEND, ("// between", overwrite), "may know from an earlier call");
}

#[test]
fn an_external_function_writes_what_it_may() {
    let program = |ty: &str, attrs: &str, read: &str| {
        format!(
            "func.func private @f({ty} {attrs})
             func.func @g(%t: {ty}) -> f32 {{
               call @f(%t) : ({ty}) -> ()
               %i = arith.constant 0 : index
               %x = {read} %t[%i] : {ty}
               return %x : f32
             }}"
        )
    };
    let uncopied = |attrs| {
        let after = program("memref<4xf32>", attrs, "memref.load");
        objection(&program("tensor<4xf32>", attrs, "tensor.extract"), &after)
    };
    assert_eq!(uncopied("{bufferization.access = \"read\"}"), None);
    for attrs in ["", "{bufferization.access = \"read-write\"}"] {
        assert!(uncopied(attrs).is_some_and(|why| why.contains("read-only")), "{attrs}");
    }
}

#[test]
fn an_aliasing_output_keeps_its_number() {
    let original = "
        func.func @f(%t: tensor<4xf32> {tf.aliasing_output = 0 : i32}) -> tensor<4xf32> { return %t : tensor<4xf32> }";
    assert_caught(original, ("{tf.", "{bufsat.result = 1, tf."), "holds result 1, but is meant for result 0");
}
