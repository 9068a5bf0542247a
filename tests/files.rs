//! Runs every `NAME.mlir` under `tests/cases` and `examples/rules`, and compares what it prints with `NAME.out`.
//!
//! A case starts with one or more lines such as `// bufsat opt --workspace`. Each runs in the
//! crate's folder, with the case's path as its last argument or in place of `%s`. An `opt` that succeeds
//! must do so with `--verify` too.
//!
//! `CASE=text` runs only the cases whose path contains the text. `BLESS=1` writes the `.out` files.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::{env, fs};

use pretty_assertions::StrComparison;
use rayon::prelude::*;

const PREFIX: &str = "// bufsat ";

/// Starts the comment that says why `--verify` cannot judge a case.
const UNVERIFIABLE: &str = "// Not verifiable: ";

#[test]
fn cases_print_what_is_expected() {
    let filter = env::var("CASE").unwrap_or_default();
    let mut cases = ["tests/cases", "examples/rules"].map(Path::new).map(cases_in).concat();
    cases.retain(|case| case.to_string_lossy().contains(&filter));
    cases.sort();
    assert!(!cases.is_empty(), "no case matches `{filter}`");
    let failures: Vec<String> =
        cases.par_iter().filter_map(|case| check(case).err().map(|why| format!("{}: {why}", case.display()))).collect();
    assert!(failures.is_empty(), "{}\n{} of {} cases failed", failures.join("\n"), failures.len(), cases.len());
}

fn cases_in(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| cases_in(&entry.unwrap().path())).collect(),
        Err(_) => path.extension().filter(|&extension| extension == "mlir").map(|_| path.into()).into_iter().collect(),
    }
}

fn check(case: &Path) -> Result<(), String> {
    let text = String::from_utf8_lossy(&fs::read(case).unwrap()).into_owned();
    let commands: Vec<&str> =
        text.trim_start_matches('\u{feff}').lines().map_while(|line| line.strip_prefix(PREFIX)).collect();
    if commands.is_empty() {
        return Err(format!("the first line must start with `{PREFIX}`"));
    }
    let mut printed = String::new();
    for command in &commands {
        if commands.len() > 1 {
            printed += &format!("--- bufsat {command}\n");
        }
        let output = run(command, case)?;
        printed += &transcript(&output)?;
        if output.status.success() && !text.contains(UNVERIFIABLE) && command.split(' ').next() == Some("opt") {
            // Some cases loop without end.
            let budget = if command.contains("--max-steps") { "" } else { " --max-steps 3000000" };
            let verified = run(&format!("{command} --verify{budget}"), case)?;
            if !verified.status.success() {
                return Err(format!("`{command}` fails with --verify\n{}", String::from_utf8_lossy(&verified.stderr)));
            }
        }
    }
    let path = case.with_extension("out");
    if env::var_os("BLESS").is_some() {
        fs::write(&path, &printed).unwrap();
    }
    let expected = fs::read_to_string(&path).map_err(|error| format!("{error}; BLESS=1 writes the .out file"))?;
    if printed == expected { Ok(()) } else { Err(StrComparison::new(&expected, &printed).to_string()) }
}

fn run(command: &str, case: &Path) -> Result<Output, String> {
    let mut arguments = shlex::split(command).ok_or("a quote is not closed")?;
    if !command.contains("%s") {
        arguments.push("%s".into());
    }
    let arguments = arguments.iter().map(|argument| argument.replace("%s", &case.to_string_lossy()));
    Command::new(env!("CARGO_BIN_EXE_bufsat"))
        .args(arguments)
        .env("NO_COLOR", "1")
        .output()
        .map_err(|error| error.to_string())
}

/// Stdout, then stderr and the exit status if they are not those of a quiet success.
fn transcript(output: &Output) -> Result<String, String> {
    let (mut text, errors) =
        (String::from_utf8_lossy(&output.stdout).into_owned(), String::from_utf8_lossy(&output.stderr));
    if !errors.is_empty() {
        text += &format!("--- stderr\n{errors}");
    }
    match output.status.code() {
        Some(0) => Ok(text),
        Some(status @ (1 | 2)) => Ok(format!("{text}--- exit {status}\n")),
        _ => Err(format!("crashed\n{errors}")),
    }
}
