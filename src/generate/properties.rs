//! What must hold for every program. `notes/checking.md` describes the variables that run more of them.

use std::panic::{AssertUnwindSafe, catch_unwind};

use fastrand::Rng;

use super::{BUDGET, functions, program, runs, shrink};
use crate::interp::verify::verify;
use crate::ir::Module;
use crate::pipeline::Step;
use crate::{CostModel, Extractor, Pass, Rewriter, RuleSet, Source, interp};

const DEFAULT_PROGRAMS: u64 = 40;

type Checked<T> = Result<T, String>;

/// A rewriter, and the flags of `bufsat opt` that give the same.
#[derive(Clone, Default)]
struct Setting {
    rewriter: Rewriter,
    flags: String,
}

type Property = fn(&str, &Setting) -> Checked<()>;

impl Setting {
    fn with(mut self, flag: String, change: impl FnOnce(Rewriter) -> Rewriter) -> Setting {
        self.flags += &format!(" {flag}");
        Setting { rewriter: change(self.rewriter), flags: self.flags }
    }

    /// Any legal choice, of any subset of the rules, under any of the cost presets and switches.
    fn random(random: &mut Rng) -> Setting {
        let mut setting = Setting::default();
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
            setting = setting.with("--modify-public-functions".into(), |it| it.with_modify_public_functions(true));
        }
        let odds = random.choice([0, 0, 1, 4]).unwrap();
        for rule in RuleSet::default().rules().filter(|_| random.usize(..8) < odds) {
            setting.flags += &format!(" --disable-rule {}", rule.name());
            setting.rewriter.options.rules.disable(rule.name()).unwrap();
        }
        setting
    }

    fn stopping(mut self, step: Step) -> Setting {
        self.rewriter.options.stop_after = Some(step);
        self.with(format!("--stop-after {}", step.name()), |it| it)
    }

    /// Some of mlir-opt's passes, in their usual order.
    fn passes(random: &mut Rng) -> Setting {
        let layout = random.choice(["identity", "infer", "fully-dynamic"]).unwrap();
        let bufferize = format!(
            "bufferize-function-boundaries allow-return-allocs-from-loops function-boundary-type-conversion={layout}-layout-map \
             analysis-fuzzer-seed={}",
            random.u8(..4)
        );
        let passes = [
            ("eliminate-empty-tensors", ""),
            ("one-shot-bufferize", &bufferize),
            ("canonicalize", ""),
            ("drop-equivalent-buffer-results", ""),
            ("buffer-hoisting", ""),
            ("buffer-loop-hoisting", ""),
            ("promote-buffers-to-stack", ""),
            ("buffer-deallocation-pipeline", ""),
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

    /// The output, if it reads back and no caller could tell it from the input.
    fn verified(&self, text: &str) -> Checked<String> {
        let output = self.rewrite(text)?;
        let verdicts =
            verify(&parse(text)?, &parse(&output)?, self.rewriter.promises(), BUDGET).map_err(|error| error.message)?;
        let main = verdicts.into_iter().find(|verdict| verdict.function == "main");
        main.and_then(|main| main.obstacle).map_or(Ok(output), |obstacle| Err(format!("not verified: {obstacle}")))
    }
}

fn parse(text: &str) -> Checked<Module> {
    Rewriter::new().parse(&Source::new("output", text)).map_err(|error| format!("invalid: {error}"))
}

fn keeps_values_and_heap(text: &str, setting: &Setting) -> Checked<()> {
    setting.verified(text).map(drop)
}

fn is_the_same_each_time(text: &str, setting: &Setting) -> Checked<()> {
    if setting.rewrite(text)? == setting.rewrite(text)? { Ok(()) } else { Err("two runs differ".into()) }
}

fn can_be_repeated(text: &str, setting: &Setting) -> Checked<()> {
    let first = setting.verified(text)?;
    let second = setting.verified(&first).map_err(|error| format!("the second time, {error}"))?;
    let overhead = |text: &str| {
        let run = interp::run(&parse(text)?, "main", &[], interp::Budget::default());
        run.map(|run| run.counts.overhead()).map_err(|fault| fault.to_string())
    };
    let (first, second) = (overhead(&first)?, overhead(&second)?);
    if second <= first { Ok(()) } else { Err(format!("a second rewrite raises the overhead from {first} to {second}")) }
}

fn outcome(property: Property, text: &str, setting: &Setting) -> Checked<()> {
    catch_unwind(AssertUnwindSafe(|| property(text, setting))).unwrap_or_else(|panic| {
        let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err(format!("panic: {}", message.unwrap_or_default()))
    })
}

fn variable(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |text| text.parse().unwrap_or_else(|_| panic!("{name} must be a whole number")))
}

/// Prints each failure as a file test. The first few of each kind are shrunk.
#[test]
fn random_programs_keep_the_properties() {
    let (first, count) = (variable("FIRST_SEED", 0), variable("PROGRAMS", DEFAULT_PROGRAMS));
    let (most_shrunk, mut kinds) = (variable("SHRINK", 1) as usize, Vec::new());
    let kind = |why: &str| why.replace(|letter: char| !letter.is_alphabetic(), "").replace("main", "f");
    for seed in first..first + count {
        let (text, mut random) = (program(seed), Rng::with_seed(!seed));
        let rotating: (Property, Setting) = match seed % 4 {
            0 => (is_the_same_each_time, Setting::random(&mut random)),
            1 => (keeps_values_and_heap, Setting::passes(&mut random)),
            _ => (
                keeps_values_and_heap,
                Setting::random(&mut random).stopping(Step::ALL[(seed / 4) as usize % (Step::ALL.len() - 1)]),
            ),
        };
        let checks = [
            (can_be_repeated as Property, Setting::default()),
            (keeps_values_and_heap, Setting::random(&mut random)),
            rotating,
        ];
        let failure = checks
            .iter()
            .find_map(|(property, setting)| Some((*property, setting, outcome(*property, &text, setting).err()?)));
        let Some((property, setting, why)) = failure else { continue };
        println!("// seed {seed}: {why}");
        if kinds.iter().filter(|&seen| *seen == kind(&why)).count() < most_shrunk {
            let small = shrink(&text, |text| {
                runs(text) && outcome(property, text, setting).is_err_and(|again| kind(&again) == kind(&why))
            });
            println!("// bufsat opt --verify{}\n{}\n// -----", setting.flags, small.trim_end());
        }
        kinds.push(kind(&why));
    }
    assert!(kinds.is_empty(), "{} of {count} programs fail", kinds.len());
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
