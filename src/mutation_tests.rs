//! Damages the small inputs that users write, at random from fixed seeds. Each must be read or
//! refused with a message that can be shown, and what is read must be safe to use.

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
