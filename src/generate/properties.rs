//! What must hold for every program. `notes/checking.md` describes the variables that run more of them.

use std::panic::{AssertUnwindSafe, catch_unwind};

use fastrand::Rng;
use rayon::prelude::*;

use super::functions;
use super::programs::{BUDGET, program, runs, variable};
use super::shrink::shrink;
use crate::interp::verify;
use crate::ir::Module;
use crate::pipeline::Step;
use crate::{CostModel, DiagnosticKind, Extractor, Pass, Rewriter, RuleSet, Source, interp};

const DEFAULT_PROGRAMS: u64 = 200;

type Checked<T> = Result<T, String>;

/// A rewriter, and the flags of `bufsat opt` that give the same.
#[derive(Clone, Default)]
struct Setting {
    rewriter: Rewriter,
    flags: String,
}

/// Gives the output if it holds.
type Property = fn(&str, &Setting) -> Checked<String>;

impl Setting {
    fn with(mut self, flag: String, change: impl FnOnce(Rewriter) -> Rewriter) -> Setting {
        self.flags += &format!(" {flag}");
        Setting { rewriter: change(self.rewriter), flags: self.flags }
    }

    /// Any legal choice, of any subset of the rules, under any of the cost presets and switches.
    fn random(random: &mut Rng) -> Setting {
        let mut setting = Setting::default().with("--effort 0".into(), |it| it.with_effort(0));
        if random.usize(..4) > 0 {
            let seed = random.u64(..1000);
            setting =
                setting.with(format!("--extractor random:{seed}"), |it| it.with_extractor(Extractor::Random(seed)));
        }
        if let Some(name) = random.choice(Vec::from_iter(CostModel::preset_names())).filter(|&name| name != "balanced")
        {
            setting = setting.with(format!("--cost {name}"), |it| it.with_cost_model(CostModel::preset(name).unwrap()));
        }
        if random.usize(..3) == 0 {
            setting = setting.with("--workspace".into(), |it| it.with_workspace(true));
        }
        if random.usize(..4) == 0 {
            setting = setting.modifying_public();
        }
        if random.usize(..2) == 0 {
            setting.flags += " --rules examples/rules";
            for path in std::fs::read_dir("examples/rules").unwrap().map(|entry| entry.unwrap().path()) {
                if path.extension().is_some_and(|extension| extension == "rules") {
                    let text = std::fs::read_to_string(&path).unwrap();
                    setting.rewriter.options.rules.add(&path.to_string_lossy(), &text).unwrap();
                }
            }
        }
        let odds = random.choice([0, 0, 1, 4]).unwrap();
        for rule in RuleSet::default().rules().filter(|_| random.usize(..8) < odds) {
            setting.flags += &format!(" --disable-rule {}", rule.name());
            setting.rewriter.options.rules.disable(rule.name()).unwrap();
        }
        setting
    }

    fn modifying_public(self) -> Setting {
        self.with("--modify-public-functions".into(), |it| it.with_modify_public_functions(true))
    }

    fn stopping(mut self, step: Step) -> Setting {
        self.rewriter.options.stop_after = Some(step);
        self.with(format!("--stop-after {}", step.name()), |it| it)
    }

    /// Some of mlir-opt's passes, in their usual order. Two of them copy results, which only a tensor cannot tell.
    fn passes(random: &mut Rng, has_only_tensors: bool) -> Setting {
        let layout = random.choice(["identity", "infer", "fully-dynamic"]).unwrap();
        let bufferize = format!(
            "bufferize-function-boundaries allow-return-allocs-from-loops function-boundary-type-conversion={layout}-layout-map \
             allow-unknown-ops analysis-fuzzer-seed={}",
            random.u8(..4)
        );
        let passes = [
            ("eliminate-empty-tensors", ""),
            ("one-shot-bufferize", &bufferize),
            ("canonicalize", ""),
            ("drop-equivalent-buffer-results", ""),
            (if has_only_tensors { "buffer-results-to-out-params" } else { "cse" }, ""),
            ("buffer-hoisting", ""),
            ("buffer-loop-hoisting", ""),
            ("promote-buffers-to-stack", ""),
            (
                if has_only_tensors && random.bool() { "buffer-deallocation-pipeline" } else { "buffer-deallocation" },
                "",
            ),
        ];
        let passes = Vec::from_iter(passes.into_iter().filter(|(_, options)| !options.is_empty() || random.bool()));
        let flag = |(name, options): &(&str, &str)| format!("--{name}='{options}'").replace("=''", "");
        let flags = Vec::from_iter(passes.iter().map(flag)).join(" ");
        Setting::default()
            .with(flags, |it| it.with_passes(passes.iter().map(|(name, options)| Pass::new(name, options).unwrap())))
    }

    fn rewrite(&self, text: &str) -> Checked<String> {
        let rewritten = self.rewriter.rewrite(&Source::new("input", text));
        rewritten.map(|rewritten| rewritten.to_text()).map_err(|error| format!("refused: {error}"))
    }
}

fn parse(text: &str) -> Checked<Module> {
    Rewriter::new().parse(&Source::new("output", text)).map_err(|error| format!("invalid: {error}"))
}

/// The output reads back, and no caller could tell it from the input.
fn keeps_values_and_heap(text: &str, setting: &Setting) -> Checked<String> {
    let rewritten = match setting.rewriter.rewrite(&Source::new("input", text)) {
        // The functions that an indirect call may reach need not agree on who frees a buffer.
        Err(error) if error.kind == DiagnosticKind::Ownership && calls_with_memrefs_indirectly(text) => {
            return Ok(text.into());
        }
        rewritten => rewritten.map_err(|error| format!("refused: {}", error.message))?,
    };
    let (input, output) = (parse(text)?, rewritten.to_text());
    let verdicts = match verify(&input, &parse(&output)?, setting.rewriter.promises(), BUDGET) {
        Err(error) if setting.rewriter.passes.is_some() && is_as_in_mlir_opt(&error.message) => return Ok(output),
        verdicts => verdicts.map_err(|error| error.message)?,
    };
    let main = verdicts.into_iter().find(|verdict| verdict.function == "main");
    main.and_then(|main| main.obstacle).map_or(Ok(output), |obstacle| Err(format!("not verified: {obstacle}")))
}

fn calls_with_memrefs_indirectly(text: &str) -> bool {
    text.lines().any(|line| line.contains("call_indirect") && line.contains("memref"))
}

/// Its passes let parallel iterations write a buffer that nothing reads, and leave a gather on any layout.
fn is_as_in_mlir_opt(fault: &str) -> bool {
    fault.contains("wrong: race: one parallel") || fault.contains("needs a type whose stride is 1")
}

fn is_the_same_each_time(text: &str, setting: &Setting) -> Checked<String> {
    let output = setting.rewrite(text)?;
    if output == setting.rewrite(text)? { Ok(output) } else { Err("two runs differ".into()) }
}

/// A rewrite bets on how often a loop or branch runs, and one run may lose that bet.
/// So worse means an overhead that is over 3% higher, both as it is measured and as it is expected.
fn is_no_worse_the_second_time(text: &str, setting: &Setting) -> Checked<String> {
    let rewrite = |text: &str| -> Checked<(String, [u64; 2])> {
        let rewritten =
            setting.rewriter.for_reports().rewrite(&Source::new("input", text)).map_err(|error| error.message)?;
        let runs = interp::run_public(&rewritten.module, BUDGET).unwrap_or_default();
        let expected = &rewritten.outcome.price;
        Ok((rewritten.to_text(), [runs.iter().map(|run| run.counts.overhead()).sum(), expected.usage.overhead()]))
    };
    let (once, first) = rewrite(text)?;
    let (twice, second) = rewrite(&once)?;
    if (0..2).any(|way| second[way] <= first[way] + first[way] / 32) {
        return Ok(twice);
    }
    Err(format!("a second rewrite raises the measured and expected overhead from {first:?} to {second:?}"))
}

struct Failure {
    property: Property,
    setting: Setting,
    text: String,
    why: String,
}

impl Failure {
    /// The message without its particulars.
    fn kind(&self) -> String {
        let head = self.why.split('(').next().unwrap_or_default();
        head.replace(|letter: char| !letter.is_alphabetic(), "").replace("main", "f")
    }

    /// A file test that is as small as can be found.
    fn shrunk(&self) -> String {
        let fails = |text: &str| check(self.property, text, &self.setting).is_err_and(|it| it.kind() == self.kind());
        let small = shrink(&self.text, |text| runs(text) && fails(text));
        format!("// bufsat opt --verify{}\n{}", self.setting.flags, small.trim_end())
    }
}

fn check(property: Property, text: &str, setting: &Setting) -> Result<String, Box<Failure>> {
    let outcome = catch_unwind(AssertUnwindSafe(|| property(text, setting))).unwrap_or_else(|panic| {
        let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err(format!("panic: {}", message.unwrap_or_default()))
    });
    outcome.map_err(|why| Box::new(Failure { property, setting: setting.clone(), text: text.into(), why }))
}

/// The default rewrite of every program, and the other properties in turn.
fn check_program(seed: u64) -> Result<String, Box<Failure>> {
    let (text, random) = (&program(seed), &mut Rng::with_seed(!seed));
    // Trials take most of the time, and only pick among choices that the random extractor makes too.
    let quick = Setting::default().with("--effort 0".into(), |it| it.with_effort(0));
    let default = &if seed.is_multiple_of(16) { Setting::default() } else { quick };
    let output = check(keeps_values_and_heap, text, default)?;
    let is_refused = output == *text;
    if is_refused {
        return Ok(output);
    } else if text.contains("tf.aliasing_output") {
        check(keeps_values_and_heap, text, &Setting::default().modifying_public())?;
    }
    match seed % 8 {
        0 => check(keeps_values_and_heap, &output, default).and(check(is_no_worse_the_second_time, text, default)),
        1 => check(keeps_values_and_heap, &output, &Setting::random(random)),
        2 => check(is_the_same_each_time, text, &Setting::random(random)),
        3 => check(keeps_values_and_heap, text, &Setting::passes(random, !text.contains("memref"))),
        4 => check(keeps_values_and_heap, text, &Setting::random(random).stopping(random.choice(Step::ALL).unwrap())),
        _ => check(keeps_values_and_heap, text, &Setting::random(random)),
    }
}

/// Of each kind of failure, the shortest programs are shrunk and printed as file tests.
#[test]
fn random_programs_keep_the_properties() {
    let (first, count) = (variable("FIRST_SEED", 0), variable("PROGRAMS", DEFAULT_PROGRAMS));
    let failed = |seed| check_program(seed).err().map(|failure| (seed, failure));
    let most = variable("FAILURES", count) as usize;
    let mut failures: Vec<_> = (first..first + count).into_par_iter().filter_map(failed).take_any(most).collect();
    failures.sort_by_cached_key(|(_, failure)| (failure.kind(), failure.text.len()));
    for alike in failures.chunk_by(|(_, one), (_, other)| one.kind() == other.kind()) {
        println!("// {} like this, as seed {}: {}", alike.len(), alike[0].0, alike[0].1.why);
        for (seed, failure) in alike.iter().take(variable("SHRINK", 1) as usize) {
            println!("{}\n// seed {seed}: {}\n// -----", failure.shrunk(), failure.why);
        }
    }
    assert!(failures.is_empty(), "{} of {count} programs fail", failures.len());
}

#[test]
fn drafts_are_valid_and_nearly_all_run() {
    let drafts = Vec::from_iter((0..100).map(|seed| functions::module(Rng::with_seed(seed))));
    for draft in &drafts {
        let source = Source::new("draft", draft);
        Rewriter::new().parse(&source).unwrap_or_else(|error| panic!("{}", source.render(&error)));
    }
    let running = drafts.iter().filter(|draft| runs(draft)).count();
    assert!(running >= 85, "only {running} of 100 run");
}

#[test]
fn shrinking_keeps_only_what_the_fault_needs() {
    let has_fault = |text: &str| text.contains("tensor.insert_slice") && runs(text);
    let text = (0..).map(program).find(|text| has_fault(text)).unwrap();
    let small = shrink(&text, has_fault);
    assert!(has_fault(&small) && small.lines().count() < 20, "{small}");
}
