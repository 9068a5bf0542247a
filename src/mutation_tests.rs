//! Damages the inputs that users write, at random from fixed seeds. Each must be read or
//! refused with a message that can be shown, and what is read must be safe to use.

use std::fs;
use std::panic::catch_unwind;

use rayon::prelude::*;

use crate::generate::{BUDGET, variable};
use crate::{CostModel, Diagnostic, OpDescriptions, Pass, Rewriter, RuleSet, Source};

const ROUNDS: u64 = 1000;
/// How many of the mutants that are read go on to rewrite a program.
const REWRITES: u64 = 80;
const INSERTIONS: &[&str] = &[
    "(",
    ")",
    "{",
    "}",
    "\"",
    "'",
    "=",
    ",",
    ";",
    "#",
    "?",
    " ",
    "\n",
    "\r",
    "\0",
    "é",
    "\u{feff}",
    "-1",
    "1e999",
    "7",
    "99999999999999999999",
];

const PROGRAM: &str = r#"
func.func private @scaled(%t: tensor<?xf32>, %x: f32) -> (tensor<?xf32>, tensor<4xf32>) {
  %a = "test.buffer_based"(%t, %t) : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  %b = tensor.splat %x : tensor<4xf32>
  "test.copy"(%b, %a) : (tensor<4xf32>, tensor<?xf32>) -> ()
  return %t, %b : tensor<?xf32>, tensor<4xf32>
}
func.func @main(%t: tensor<?xf32>, %x: f32) -> (tensor<?xf32>, tensor<4xf32>) {
  %a:2 = call @scaled(%t, %x) : (tensor<?xf32>, f32) -> (tensor<?xf32>, tensor<4xf32>)
  return %a#0, %a#1 : tensor<?xf32>, tensor<4xf32>
}"#;

fn mutated(original: &str, seed: u64) -> String {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut tokens: Vec<&str> = original.split_inclusive(|c: char| !c.is_alphanumeric()).collect();
    for _ in 0..random.usize(1..4) {
        let (at, other) = (random.usize(..tokens.len()), random.usize(..tokens.len()));
        match random.u8(..5) {
            0 => tokens[at] = "",
            1 => tokens.insert(at, INSERTIONS[random.usize(..INSERTIONS.len())]),
            2 => tokens[at] = tokens[other],
            3 => tokens.swap(at, other),
            _ => tokens.truncate(at + 1),
        }
    }
    tokens.concat()
}

/// `read` makes a rewriter from the text. Both outcomes must occur, or the mutations show nothing.
fn survives(originals: &[&str], is_file: bool, read: impl Fn(&str) -> Result<Rewriter, Diagnostic>) {
    let (program, mut accepted) = (Source::new("program", PROGRAM), 0);
    for seed in 0..ROUNDS {
        let source = Source::new("mutant", mutated(originals[seed as usize % originals.len()], seed));
        match read(source.text()) {
            Ok(rewriter) => {
                accepted += 1;
                if accepted <= REWRITES
                    && let Ok(rewritten) = rewriter.rewrite(&program)
                {
                    let output = Source::new("output", rewritten.to_text());
                    assert_eq!(rewriter.parse(&output).err(), None, "seed {seed}:\n{}", source.text());
                }
            }
            Err(error) => {
                let is_located = error.span.is_some_and(|span| source.text().get(span.range()).is_some());
                assert!(is_located || !is_file, "seed {seed}: `{error}` has no place in\n{}", source.text());
                assert!(source.render(&error).starts_with("error: "));
            }
        }
    }
    assert!(0 < accepted && accepted < ROUNDS, "{accepted} of {ROUNDS} were read");
}

#[test]
fn pass_pipelines() {
    let pipelines = [
        "builtin.module(one-shot-bufferize{bufferize-function-boundaries allow-unknown-ops=1 buffer-alignment=16 \
         dialect-filter={func,tensor} analysis-heuristic='top-down'},func.func(cse),buffer-deallocation-pipeline)",
        "one-shot-bufferize{allow-unknown-ops bufferize-function-boundaries},drop-equivalent-buffer-results,\
         buffer-results-to-out-params{hoist-static-allocs=true},promote-buffers-to-stack{max-alloc-size-in-bytes=64}",
    ];
    survives(&pipelines, false, |text| Ok(Rewriter::new().with_passes(Pass::pipeline(text)?)));
}

#[test]
fn op_descriptions() {
    let paired =
        r#"(version 1) (op "test.buffer_based" (reads 0) (writes 1) (result 0 is 1)) (op "test.copy" (reads 0 1))"#;
    survives(&[include_str!("../examples/test-dialect.ops"), paired], true, |text| {
        let mut descriptions = OpDescriptions::new();
        descriptions.add(text)?;
        Ok(Rewriter::new().with_op_descriptions(descriptions))
    });
}

#[test]
fn rule_files() {
    let files = [
        include_str!("../rewrites/casts.rules"),
        include_str!("../rewrites/out-params.rules"),
        include_str!("../rewrites/results.rules"),
        include_str!("../examples/bounded-sizes.rules"),
    ];
    survives(&files, true, |text| {
        let mut rules = RuleSet::empty();
        rules.add("mutant", text)?;
        Ok(Rewriter::new().with_rules(rules))
    });
}

#[test]
fn cost_files() {
    survives(&[include_str!("../rewrites/balanced.cost")], true, |text| {
        Ok(Rewriter::new().with_cost_model(CostModel::parse(text)?))
    });
}

/// Changes that mostly still parse: a word or number becomes another of its sort, or a line goes or moves.
fn miswritten(original: &str, seed: u64) -> String {
    let mut random = fastrand::Rng::with_seed(seed);
    if random.u8(..4) == 0 {
        let mut lines: Vec<&str> = original.split_inclusive('\n').collect();
        let line = lines.remove(random.usize(..lines.len()));
        lines.insert(random.usize(..=lines.len()), if random.bool() { line } else { "" });
        return lines.concat();
    }
    let sort = |letter: char| (letter.is_ascii_digit(), letter.is_alphabetic() || "_.".contains(letter));
    let letters = Vec::from_iter(original.chars());
    let mut words = Vec::from_iter(letters.chunk_by(|&a, &b| sort(a) == sort(b)).map(String::from_iter));
    let at = random.usize(1..words.len());
    let alike = (1..words.len()).filter(|&other| words[other - 1].ends_with(words[at - 1].chars().last().unwrap()));
    words[at] = match random.choice(Vec::from_iter(alike)) {
        Some(other) if !words[at].starts_with(char::is_numeric) || random.bool() => words[other].clone(),
        _ => random.choice(["0", "1", "?", "-1", "4294967296", "9223372036854775807"]).unwrap().into(),
    };
    words.concat()
}

/// Whether the text was read. What is read is rewritten and run, and the output must read back.
fn module_survives(text: &str, seed: u64) -> bool {
    let source = Source::new("mutant", text);
    let pipeline = "eliminate-empty-tensors,one-shot-bufferize{bufferize-function-boundaries allow-unknown-ops},\
        drop-equivalent-buffer-results,buffer-results-to-out-params,buffer-hoisting,buffer-deallocation-pipeline";
    let rewriter = match seed % 3 {
        0 => Rewriter::new().with_passes(Pass::pipeline(pipeline).unwrap()),
        other => Rewriter::new().with_workspace(other == 1),
    };
    match rewriter.parse(&source) {
        Ok(module) => _ = crate::interp::run_public(&module, BUDGET),
        Err(error) => {
            assert!(error.span.is_some() && source.render(&error).starts_with("error: "), "`{error}` has no place");
            return false;
        }
    }
    if let Ok(rewritten) = rewriter.rewrite(&source) {
        assert_eq!(rewriter.parse(&Source::new("output", rewritten.to_text())).err(), None, "the output is invalid");
    }
    true
}

/// The originals are the pieces of the file tests.
#[test]
fn modules() {
    let entries = |folder| fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let mut paths = Vec::from_iter(entries("tests/cases".into()).flat_map(entries));
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "mlir"));
    paths.sort();
    let files = Vec::from_iter(paths.iter().filter_map(|path| fs::read_to_string(path).ok()));
    let uncommented = |piece: &str| piece.split_inclusive('\n').filter(|line| !line.starts_with("//")).collect();
    let mut originals: Vec<String> = files.iter().flat_map(|file| file.split("// -----")).map(uncommented).collect();
    originals.retain(|text| text.contains("func") && Rewriter::new().parse(&Source::new("case", text)).is_ok());

    let rounds = variable("MUTANTS", ROUNDS);
    let outcome = |seed: u64| {
        let original = &originals[fastrand::Rng::with_seed(!seed).usize(..originals.len())];
        let text = if seed.is_multiple_of(4) { mutated(original, seed) } else { miswritten(original, seed) };
        catch_unwind(|| module_survives(&text, seed)).inspect_err(|_| println!("// seed {seed}\n{text}// -----")).ok()
    };
    let outcomes: Vec<Option<bool>> = (0..rounds).into_par_iter().map(outcome).collect();
    assert!(!outcomes.contains(&None), "the mutants above panic");
    assert!(outcomes.contains(&Some(true)) && outcomes.contains(&Some(false)));
}
