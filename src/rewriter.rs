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
use crate::memory::pack::limits::MaxSize;
use crate::native::{self, Linkage, Weights};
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
    /// None leaves it to the other settings.
    pub(crate) copy_op: Option<CopyOp>,
    pub(crate) native: native::Options,
    /// What each run may use, if the rewrite is to be checked by running it.
    pub(crate) verification: Option<Budget>,
}

/// A rewritten module, ready to be printed.
pub struct Rewritten {
    pub(crate) module: Module,
    pub(crate) outcome: Outcome,
    pub(crate) style: PrintStyle,
    pub(crate) print_flags: PrintFlags,
    pub(crate) linkage: Linkage,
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

    /// States how large the sizes of entry points can be, so that their workspaces have a constant size.
    pub fn with_max_sizes(mut self, sizes: impl IntoIterator<Item = MaxSize>) -> Rewriter {
        self.options.max_sizes = sizes.into_iter().collect();
        self
    }

    /// Whether temporaries are packed into one buffer.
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

    /// Whether every function passes its buffers as plain pointers, as `llvm.bareptr` asks of one. The rewrite fails if
    /// a size or a layout prevents that.
    pub fn with_bare_pointers(mut self, bare: bool) -> Rewriter {
        self.native.bare_pointers = bare;
        self
    }

    /// Whether public functions may overwrite the tensor arguments of which the program does not say.
    pub fn with_writable_arguments(mut self, writable: bool) -> Rewriter {
        self.native.writable_arguments = writable;
        self
    }

    /// Whether external functions take out-params for their static buffer results, as `bufsat.out_params` asks of one.
    /// Their implementations must follow.
    pub fn with_modify_external_functions(mut self, modify: bool) -> Rewriter {
        self.native.modify_external_functions = modify;
        self
    }

    /// Whether public functions get the symbols that [`Rewritten::c_header`] declares.
    pub fn with_c_interface(mut self, c_interface: bool) -> Rewriter {
        self.native.c_interface = c_interface;
        self
    }

    /// Moves the constants of at least so many bytes to [`Rewritten::weights`], which callers pass as a last argument.
    pub fn with_weights(mut self, threshold: Option<u64>) -> Rewriter {
        self.native.weights = threshold;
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
        self.copy_op = Some(copy_op);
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
        let native = native::Options { c_interface: false, weights: None, ..self.native };
        Rewriter { options, passes: None, copy_op: Some(CopyOp::default()), native, verification: None, ..self.clone() }
    }

    pub(crate) fn parse(&self, source: &Source) -> Result<Module> {
        let mut module: Module = syntax::parse(source.text.clone(), &self.parsing)?;
        if !self.profiles.is_empty() {
            module.set_observations(profile::observations(&self.profiles, source.text())?);
        }
        if self.passes.is_none() {
            native::mark(&mut module, self.native);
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
        let is_finished: bool = self.passes.is_none() && self.options.stop_after.is_none_or(|step| step == Step::Free);
        match self.copy_op {
            Some(copy_op) => copy_op.apply(&mut module, parsed),
            None if is_finished && self.options.workspace && self.options.modify_public_functions => {
                native::avoid_runtime_copies(&mut module)
            }
            None => {}
        }
        let verdicts = original.map_or(Ok(Vec::new()), |(original, budget)| self.verify(&original, &module, budget))?;
        outcome.warnings.extend(verdicts.iter().filter_map(Verdict::warning));
        let linkage =
            if is_finished { native::finish(&mut module, self.native, &mut outcome)? } else { Linkage::default() };
        let (style, print_flags) = (self.style.unwrap_or(style), PrintFlags::default());
        Ok(Rewritten { module, outcome, style, print_flags, linkage, verdicts })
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

    /// The constants that [`Rewriter::with_weights`] moved out of the module.
    pub fn weights(&self) -> Option<&Weights> {
        self.linkage.weights.as_ref()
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
