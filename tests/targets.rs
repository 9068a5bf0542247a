//! Each program in `tests/targets` combines conventions, and states the least that it can allocate and copy.

use std::fs;

use bufsat::{Budget, Interpreter, Rewriter, Source};
use pretty_assertions::assert_eq;
use rayon::prelude::*;

#[test]
fn programs_meet_their_targets() {
    let paths: Vec<_> = fs::read_dir("tests/targets").unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(!paths.is_empty());
    paths.par_iter().for_each(|path| {
        let (name, text) = (path.to_string_lossy(), fs::read_to_string(path).unwrap());
        let rewriter = Rewriter::new().with_verification(Budget::default());
        let output = rewriter.rewrite(&Source::new(&*name, &text)).expect(&name).to_text();
        let counts = Interpreter::new().run(&Source::new(&*name, output), "main", &[]).expect(&name).counts;
        let counted = format!("// allocations {}, bytes copied {}", counts.allocs, counts.copied);
        assert_eq!(text.lines().nth(1), Some(&*counted), "{name}");
    });
}
