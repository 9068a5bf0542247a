//! Rewrites a command line that names passes of mlir-opt which bufsat lacks, as a pipe through both tools.

use clap::{Arg, Command};

use crate::passes::{Named, PASSES, named_passes};

pub(super) const PIPELINE: &str = "pass-pipeline";

/// mlir-opt's own versions of these do more, so they stay with it once it has the module.
const CLEAN_UPS: [&str; 2] = ["canonicalize", "cse"];

/// Both tools take these, and each stage needs them.
const EVERY_STAGE: [&str; 3] = ["allow-unregistered-dialect", "mlir-print-debuginfo", "split-input-file"];

/// Both tools take these, and only the last stage needs them.
const LAST_STAGE: [&str; 3] = ["mlir-print-local-scope", "mlir-print-op-generic", "output"];

/// The arguments of `bufsat opt`, by where they go.
#[derive(Default)]
struct Sorted<'a> {
    passes: Vec<Named<'a>>,
    first: Vec<&'a str>,
    every: Vec<&'a str>,
    last: Vec<&'a str>,
    /// The flags that only bufsat has.
    own: Vec<&'a str>,
}

pub(super) fn is_foreign(pass: &Named) -> bool {
    pass.foreign_anchor().is_some() || PASSES.iter().all(|known| known.name != pass.name)
}

/// What to run in place of `bufsat opt ARGUMENTS`. `opt` tells which flags bufsat has.
pub(super) fn advice(opt: &Command, arguments: &[String]) -> String {
    let sorted = sort(opt, arguments);
    let mut stages: Vec<(bool, Vec<&Named>)> = Vec::new();
    for pass in &sorted.passes {
        match stages.last_mut() {
            Some((true, passes)) if CLEAN_UPS.contains(&pass.name) => passes.push(pass),
            Some((is_piped, passes)) if *is_piped == is_foreign(pass) => passes.push(pass),
            _ => stages.push((is_foreign(pass), vec![pass])),
        }
    }
    if let [piped @ (true, _)] = &stages[..] {
        let default = (false, Vec::new());
        let [before, after] = [[piped.clone(), default.clone()], [default, piped.clone()]].map(|it| sorted.pipe(&it));
        return format!(
            "if mlir-opt has it, run it there, before or after bufsat's default pipeline:\n  {before}\n  {after}"
        );
    }
    format!("if mlir-opt has it, run it there:\n  {}", sorted.pipe(&stages))
}

fn sort<'a>(opt: &Command, arguments: &'a [String]) -> Sorted<'a> {
    let (mut sorted, mut words) = (Sorted::default(), arguments.iter().map(String::as_str));
    while let Some(word) = words.next() {
        let Some(flag) = word.strip_prefix('-').filter(|flag| !flag.is_empty()) else {
            sorted.first.push(word);
            continue;
        };
        let flag = flag.trim_start_matches('-');
        let (name, value) = flag.split_once('=').map_or((flag, None), |(name, value)| (name, Some(value)));
        let is_named = |known: &&Arg| {
            known.get_long() == Some(name)
                || known.get_all_aliases().is_some_and(|aliases| aliases.contains(&name))
                || known.get_short().is_some_and(|letter| name.chars().eq([letter]))
        };
        let known = opt.get_arguments().find(is_named);
        let takes_next = known.is_some_and(|it| it.get_action().takes_values() && !it.is_require_equals_set());
        let next = if takes_next && value.is_none() { words.next() } else { None };
        let list = match known.and_then(Arg::get_long).filter(|_| PASSES.iter().all(|pass| pass.name != name)) {
            None => {
                sorted.passes.push(Named { anchors: Vec::new(), name, options: value.unwrap_or_default() });
                continue;
            }
            Some(PIPELINE) => {
                sorted.passes.extend(named_passes(value.or(next).unwrap_or_default()).unwrap_or_default());
                continue;
            }
            Some(long) if EVERY_STAGE.contains(&long) => &mut sorted.every,
            Some(long) if LAST_STAGE.contains(&long) => &mut sorted.last,
            Some(_) => &mut sorted.own,
        };
        list.extend([word].into_iter().chain(next));
    }
    sorted
}

impl Sorted<'_> {
    /// Each stage is its passes, and whether mlir-opt runs them.
    fn pipe(&self, stages: &[(bool, Vec<&Named>)]) -> String {
        let command = |(position, (is_piped, passes)): (usize, &(bool, Vec<&Named>))| {
            let words = |list: &[&str], applies: bool| list.iter().filter(|_| applies).map(|it| quoted(it)).collect();
            let parts: [Vec<String>; 6] = [
                vec![if *is_piped { "mlir-opt" } else { "bufsat opt" }.to_owned()],
                words(&self.first, position == 0),
                pass_flags(passes),
                words(&self.own, !is_piped),
                words(&self.every, true),
                words(&self.last, position + 1 == stages.len()),
            ];
            parts.concat().join(" ")
        };
        stages.iter().enumerate().map(command).collect::<Vec<_>>().join(" | ")
    }
}

/// A flag for each pass, or one pipeline if some are nested, since mlir-opt does not take both.
fn pass_flags(passes: &[&Named]) -> Vec<String> {
    let spelt = |pass: &Named, open: &str, close: &str| match pass.options {
        "" => pass.name.to_owned(),
        options => format!("{}{open}{options}{close}", pass.name),
    };
    if passes.iter().all(|pass| pass.anchors.is_empty()) {
        return passes.iter().map(|pass| quoted(&format!("--{}", spelt(pass, "=", "")))).collect();
    }
    let nested = |pass: &&Named| {
        let anchors = pass.anchors.strip_prefix(&["builtin.module"]).unwrap_or(&pass.anchors);
        anchors.iter().rev().fold(spelt(pass, "{", "}"), |inner, anchor| format!("{anchor}({inner})"))
    };
    vec![quoted(&format!("--{PIPELINE}=builtin.module({})", passes.iter().map(nested).collect::<Vec<_>>().join(",")))]
}

/// For a shell. A flag's name stays outside the quotes.
fn quoted(word: &str) -> String {
    match word.split_once('=').filter(|_| word.starts_with('-')) {
        Some((flag, value)) => format!("{}={}", quoted(flag), quoted(value)),
        None => shlex::try_quote(word).map_or_else(|_| word.to_owned(), String::from),
    }
}
