//! The library's entry point: text in, rewritten module out.

use std::io;
use std::time::Instant;

use crate::convention::RuleSet;
use crate::convention::pin::Pin;
use crate::convention::selection::Extractor;
use crate::cost::CostModel;
use crate::descriptions::OpDescriptions;
use crate::diagnostic::{Diagnostic, DiagnosticKind, Result};
use crate::interp::{Budget, Promises, Verdict, verify};
use crate::ir::{MlirVersion, Module, Op, Type};
use crate::passes::{self, CopyOp, Pass};
use crate::peak_limit;
use crate::pipeline::{self, Outcome, Step};
use crate::profile::{self, Profile};
use crate::source::Source;
use crate::syntax::{self, ParseOptions, PrintFlags, PrintStyle};

/// The settings of a rewrite. The default is what `bufsat opt` does with no flag.
#[derive(Clone, Default)]
pub struct Rewriter {
    pub(crate) parsing: ParseOptions,
    pub(crate) options: pipeline::Options,
    pub(crate) profiles: Vec<Profile>,
    /// None for the default pipeline.
    pub(crate) passes: Option<Vec<Pass>>,
    pub(crate) style: Option<PrintStyle>,
    pub(crate) copy_op: CopyOp,
    /// What each run may use, if the rewrite is to be checked by running it.
    pub(crate) verification: Option<Budget>,
}

/// A rewritten module, ready to be printed.
pub struct Rewritten {
    pub(crate) module: Module,
    pub(crate) outcome: Outcome,
    pub(crate) style: PrintStyle,
    pub(crate) print_flags: PrintFlags,
    verdicts: Vec<Verdict>,
}

impl Rewriter {
    /// The default pipeline, rules and cost model.
    pub fn new() -> Rewriter {
        Rewriter::default()
    }

    /// Uses these rules in place of the default ones.
    pub fn with_rules(mut self, rules: RuleSet) -> Rewriter {
        self.options.rules = rules;
        self
    }

    /// Prices conventions with this model.
    pub fn with_cost_model(mut self, cost: CostModel) -> Rewriter {
        self.options.cost = cost;
        self
    }

    /// Prices with what this run saw, in place of the cost model's guesses. With several profiles, each source takes its
    /// own. A source that has none is an error.
    pub fn with_profile(mut self, profile: Profile) -> Rewriter {
        self.profiles.push(profile);
        self
    }

    /// Picks signatures from the legal ones in this way.
    pub fn with_extractor(mut self, extractor: Extractor) -> Rewriter {
        self.options.extractor = extractor;
        self
    }

    /// Multiplies the budget of every search. The default is 1, and 0 takes the first answer of each.
    pub fn with_effort(mut self, effort: u32) -> Rewriter {
        self.options.effort = pipeline::Effort(effort);
        self
    }

    /// Whether temporaries of static size are packed into one buffer.
    pub fn with_workspace(mut self, workspace: bool) -> Rewriter {
        self.options.workspace = workspace;
        self
    }

    /// Takes the cheapest plan that holds at most so many bytes at once. The rewrite fails if it finds none.
    pub fn with_max_peak(mut self, bytes: Option<u64>) -> Rewriter {
        self.options.max_peak = bytes;
        self
    }

    /// Whether the signatures of public functions are chosen too.
    pub fn with_modify_public_functions(mut self, modify: bool) -> Rewriter {
        self.options.modify_public_functions = modify;
        self
    }

    /// Insists on these choices. The rewrite fails, and says why, if one is impossible.
    pub fn with_pins(mut self, pins: impl IntoIterator<Item = Pin>) -> Rewriter {
        self.options.pins = pins.into_iter().collect();
        self
    }

    /// Writes new ops in this release's spellings, and gives passes its defaults.
    pub fn with_mlir_version(mut self, version: MlirVersion) -> Rewriter {
        self.parsing.version = Some(version);
        self
    }

    /// Treats ops of other dialects as they are described.
    pub fn with_op_descriptions(mut self, descriptions: OpDescriptions) -> Rewriter {
        self.parsing.descriptions = descriptions.0;
        self
    }

    /// Writes new copies as this op.
    pub fn with_copy_op(mut self, copy_op: CopyOp) -> Rewriter {
        self.copy_op = copy_op;
        self
    }

    /// Runs just these passes of mlir-opt, in order, in place of the default pipeline.
    pub fn with_passes(mut self, passes: impl IntoIterator<Item = Pass>) -> Rewriter {
        self.passes = Some(passes.into_iter().collect());
        self
    }

    /// Lays the text out in this style. The default is lossless, or normal with passes.
    pub fn with_print_style(mut self, style: PrintStyle) -> Rewriter {
        self.style = Some(style);
        self
    }

    /// Runs each public function before and after the rewrite, and fails if a caller could tell them apart.
    /// [`Rewritten::verdicts`] says which functions could be run.
    pub fn with_verification(mut self, budget: Budget) -> Rewriter {
        self.verification = Some(budget);
        self
    }

    /// Parses, verifies and rewrites a module. [`Source::render`] shows an error on its line.
    pub fn rewrite(&self, source: &Source) -> Result<Rewritten> {
        let started = Instant::now();
        let module = self.parse(source)?;
        let parsing = started.elapsed();
        let mut rewritten = self.rewrite_module(module)?;
        rewritten.outcome.timings.insert(0, ("parse", parsing));
        Ok(rewritten)
    }

    /// The reports are about the default pipeline, count copies by their op, and show the prices.
    pub(crate) fn for_reports(&self) -> Rewriter {
        let options: pipeline::Options = pipeline::Options { prices: true, ..self.options.clone() };
        Rewriter { options, passes: None, copy_op: CopyOp::default(), verification: None, ..self.clone() }
    }

    pub(crate) fn parse(&self, source: &Source) -> Result<Module> {
        let mut module: Module = syntax::parse(source.text.clone(), &self.parsing)?;
        if !self.profiles.is_empty() {
            module.set_observations(profile::observations(&self.profiles, source.text())?);
        }
        Ok(module)
    }

    pub(crate) fn rewrite_module(&self, mut module: Module) -> Result<Rewritten> {
        let parsed = module.op_capacity();
        let original = self.verification.map(|budget| (module.clone(), budget));
        let (mut outcome, style) = match &self.passes {
            None => (peak_limit::run(&mut module, &self.options)?, PrintStyle::Lossless),
            Some(list) => {
                let version = self.parsing.version.unwrap_or_default();
                (passes::run(&mut module, list, &self.options, version)?, PrintStyle::Normal)
            }
        };
        self.copy_op.apply(&mut module, parsed);
        let verdicts = original.map_or(Ok(Vec::new()), |(original, budget)| self.verify(&original, &module, budget))?;
        outcome.warnings.extend(verdicts.iter().filter_map(Verdict::warning));
        Ok(Rewritten {
            module,
            outcome,
            style: self.style.unwrap_or(style),
            print_flags: PrintFlags::default(),
            verdicts,
        })
    }

    pub(crate) fn promises(&self) -> Promises {
        let is_whole = self.options.stop_after.is_none_or(|step| step == Step::Free);
        match &self.passes {
            None => Promises {
                frees: is_whole,
                is_plain: is_whole,
                keeps_signatures: !self.options.modify_public_functions,
            },
            Some(passes) => {
                Promises { frees: passes.iter().any(Pass::frees), is_plain: false, keeps_signatures: false }
            }
        }
    }

    pub(crate) fn verify(&self, before: &Module, after: &Module, budget: Budget) -> Result<Vec<Verdict>> {
        syntax::verify(after)
            .map_err(|error| {
                DiagnosticKind::WrongRewrite.error(error.span, format!("the rewrite is not valid MLIR: {error}"))
            })
            .and_then(|()| verify(before, after, self.promises(), budget))
    }
}

impl Rewritten {
    /// A worker's is that of the function whose body it has, which stands before it.
    pub(crate) fn old_signature(&self, function: Op) -> Option<Type> {
        let old = self.outcome.old_signatures.as_ref()?;
        std::iter::successors(Some(function), |&op| self.module.prev_op(op)).find_map(|op| old.get(&op).copied())
    }

    /// What the rewrite left as it was, and why.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.outcome.warnings
    }

    /// One for each public function, if [`Rewriter::with_verification`] asked for them.
    pub fn verdicts(&self) -> &[Verdict] {
        &self.verdicts
    }

    /// The module as MLIR text.
    pub fn to_text(&self) -> String {
        syntax::print_to_string(&self.module, self.style)
    }

    /// Writes the text without building it in memory first. `out` should be buffered.
    pub fn write_to(&self, mut out: impl io::Write) -> io::Result<()> {
        syntax::print(&self.module, self.style, &self.print_flags, &mut out)
    }
}
