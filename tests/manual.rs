//! Runs the `bufsat` commands in the README and in `notes/`, each page in a folder of its own.
//!
//! - A command in a fenced or an indented block must succeed. After `$ `, the lines up to the next command are what it
//!   prints, where `...` stands for any text, and it may fail if they hold `error:`.
//! - A block that opens with a word `file=NAME` is saved under that name, and one with the word `slow` is left out.
//! - So is a command that needs another program, a file outside the crate, or something in place of a PLACEHOLDER.
//! - `model.mlir` is `examples/decay.mlir`.
#![cfg(unix)]

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use rayon::prelude::*;

const SPELLINGS: [&str; 3] = ["cargo run --release --", "cargo run --", "target/release/bufsat"];

#[derive(Default)]
struct Page {
    files: Vec<(String, String)>,
    /// Each with what it prints, if that is shown.
    commands: Vec<(String, Option<String>)>,
}

#[test]
fn the_commands_of_the_manual_do_what_it_says() {
    let paths = [".", "notes"].into_iter().flat_map(|folder| fs::read_dir(folder).unwrap());
    let paths = paths.map(|entry| entry.unwrap().path()).filter(|path| path.extension().is_some_and(|end| end == "md"));
    let pages: Vec<(PathBuf, Page)> =
        paths.map(|path| (path.clone(), read(&fs::read_to_string(path).unwrap()))).collect();
    assert!(pages.iter().map(|(_, page)| page.commands.len()).sum::<usize>() >= 15);
    let failures: Vec<String> = pages
        .par_iter()
        .filter_map(|(path, page)| run(page).err().map(|why| format!("{}: {why}", path.display())))
        .collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

fn read(text: &str) -> Page {
    let (mut page, mut fence, mut is_output) = (Page::default(), None, false);
    for line in text.replace("\\\n", "").lines() {
        if let Some(words) = line.strip_prefix("```") {
            fence = fence.is_none().then(|| words.to_owned());
            page.files.extend(words.split_once("file=").map(|(_, name)| (name.into(), String::new())));
            is_output = false;
        } else if fence.as_ref().is_some_and(|words| words.contains("file=")) {
            page.files.last_mut().unwrap().1.extend([line, "\n"]);
        } else if fence.as_ref().map_or(line.starts_with("    "), |words| !words.contains("slow")) {
            let prompted = line.strip_prefix("$ ");
            if prompted.is_none() && is_output {
                page.commands.last_mut().unwrap().1.get_or_insert_default().extend([line, "\n"]);
                continue;
            }
            let command = runnable(prompted.unwrap_or(line));
            is_output = prompted.is_some() && command.is_some();
            page.commands.extend(command.map(|command| (command, None)));
        }
    }
    page
}

fn runnable(line: &str) -> Option<String> {
    let line = line.split(" # ").next()?.trim();
    let command =
        SPELLINGS.iter().fold(line.to_owned(), |line, spelling| line.replace(&format!("{spelling} "), "bufsat "));
    let is_placeholder = |word: &str| word.len() > 2 && word.chars().all(|c| c.is_ascii_uppercase());
    let is_whole = !command.contains("../") && !command.split(|c: char| !c.is_alphanumeric()).any(is_placeholder);
    (is_whole && command.split('|').all(|stage| stage.trim().starts_with("bufsat "))).then_some(command)
}

fn run(page: &Page) -> Result<(), String> {
    let folder = tempfile::tempdir().unwrap();
    let links = ["benches", "examples", "rewrites", "tests"].map(|name| (name, name));
    for (name, target) in links.into_iter().chain([("model.mlir", "examples/decay.mlir")]) {
        std::os::unix::fs::symlink(fs::canonicalize(target).unwrap(), folder.path().join(name)).unwrap();
    }
    for (name, text) in &page.files {
        fs::File::create_new(folder.path().join(name)).and_then(|_| fs::write(folder.path().join(name), text)).unwrap();
    }
    let binaries = Path::new(env!("CARGO_BIN_EXE_bufsat")).parent().unwrap();
    for (command, shown) in &page.commands {
        let output = Command::new("bash")
            .args(["-o", "pipefail", "-c", &format!("exec 2>&1; {command}")])
            .env("PATH", format!("{}:{}", binaries.display(), env::var("PATH").unwrap()))
            .env("NO_COLOR", "1")
            .current_dir(&folder)
            .stdin(Stdio::null())
            .output()
            .unwrap();
        let printed = String::from_utf8_lossy(&output.stdout);
        let must_fail = shown.as_ref().is_some_and(|shown| shown.contains("error:"));
        if output.status.success() == must_fail || shown.as_ref().is_some_and(|shown| !fits(shown, &printed)) {
            return Err(format!("`{command}` ends with {}, and prints\n{printed}", output.status));
        }
    }
    Ok(())
}

/// The amount of white space does not count.
fn fits(shown: &str, printed: &str) -> bool {
    let [shown, printed] = [shown, printed].map(|text| Vec::from_iter(text.split_whitespace()).join(" "));
    let pieces: Vec<&str> = shown.split("...").map(str::trim).collect();
    let rest = pieces.iter().try_fold(printed.as_str(), |rest, piece| Some(rest.split_once(piece)?.1));
    rest.is_some() && printed.starts_with(pieces[0]) && printed.ends_with(pieces[pieces.len() - 1])
}
