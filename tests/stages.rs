//! The stages talk only through the IR: run one at a time through text, they give the same program as together.
//!
//! `PROGRAMS=folder:folder` checks other programs than those of `tests/programs`.

use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::{env, fs};

use pretty_assertions::StrComparison;
use rayon::prelude::*;

const STAGES: [&str; 6] = ["bufferize", "workers", "layouts", "forward", "choose", "coalesce"];

fn opt(text: &str, flags: &[&str]) -> String {
    let mut command = Command::new(env::var("BUFSAT").unwrap_or(env!("CARGO_BIN_EXE_bufsat").into()));
    let mut child = command.arg("opt").args(flags).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(text.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success(), "opt {flags:?} fails on\n{text}");
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn stages_through_text_give_the_same_program() {
    let folders = env::var_os("PROGRAMS").unwrap_or("tests/programs".into());
    let files = env::split_paths(&folders).flat_map(|folder| fs::read_dir(folder).unwrap());
    let mut programs: Vec<PathBuf> = files.map(|entry| entry.unwrap().path()).collect();
    programs.retain(|path| path.extension().is_some_and(|extension| extension == "mlir"));
    assert!(!programs.is_empty());
    let differs = |program: &PathBuf| {
        let input = fs::read_to_string(program).unwrap();
        let staged = STAGES.iter().fold(input.clone(), |text, stage| opt(&text, &["--stop-after", stage]));
        let [together, apart] = [input, staged].map(|text| opt(&text, &["--print", "normal"]));
        (together != apart).then(|| format!("{}: {}", program.display(), StrComparison::new(&together, &apart)))
    };
    let failures: Vec<String> = programs.par_iter().filter_map(differs).collect();
    assert!(failures.is_empty(), "{}\n{} of {} differ", failures.join("\n"), failures.len(), programs.len());
}
