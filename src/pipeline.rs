//! The default pipeline: from tensors to freed buffers, one stage after another.

use std::time::{Duration, Instant};

use crate::analysis::buffers::Context;
use crate::analysis::call_graph::CallGraph;
use crate::analysis::frequency::Frequencies;
use crate::bufferize::{self, InsertedCopy};
use crate::convention::adapter::Adapted;
use crate::convention::pin::Pin;
use crate::convention::selection::{Extractor, Selection};
use crate::convention::stage::Stage;
use crate::convention::{Inspection, RuleSet, Saturator, Statistics, give_out_params};
use crate::cost::{Arena, CostModel, Price, highest, price};
use crate::diagnostic::{Diagnostic, DiagnosticKind, Result};
use crate::dialect::notes;
use crate::ir::{Map, Module, Op, OrderedMap, Set, Type};
use crate::memory::pack::limits::{self, MaxSize};
use crate::memory::pack::obstacle;
use crate::memory::policy::Policy;
use crate::memory::scratch::Temporary;
use crate::memory::{self, cleanup, coalesce, free};
use crate::syntax;

/// The weight of an allocation when the entry point is to make none.
const FORBIDDING_ALLOCATION: f64 = 1e7;

/// What the cost of a trial is multiplied by if the entry point still makes one.
const BROKEN_PROMISE: f64 = 1e12;

/// What a trial pays for each byte by which its peak is above the limit.
const EXCESS_BYTE: f64 = 1e6;

/// The steps of the pipeline, in order. Each leaves a valid module.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Step {
    Bufferize,
    Workers,
    Layouts,
    Forward,
    Choose,
    Coalesce,
    Free,
}

impl Step {
    pub const ALL: [Step; 7] =
        [Step::Bufferize, Step::Workers, Step::Layouts, Step::Forward, Step::Choose, Step::Coalesce, Step::Free];

    pub fn name(self) -> &'static str {
        ["bufferize", "workers", "layouts", "forward", "choose", "coalesce", "free"][self as usize]
    }
}

/// What every budget of a search is multiplied by.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Effort(pub u32);

impl Default for Effort {
    fn default() -> Effort {
        Effort(1)
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Options {
    pub rules: RuleSet,
    pub cost: CostModel,
    pub extractor: Extractor,
    pub effort: Effort,
    pub workspace: bool,
    pub max_sizes: Vec<MaxSize>,
    pub max_peak: Option<u64>,
    /// Choices weigh a byte of the peak at least so much. The price of the result does not.
    pub least_idle_byte: f64,
    pub modify_public_functions: bool,
    pub pins: Vec<Pin>,
    /// Whether the outcome has the price of the result.
    pub prices: bool,
    /// The last step to run, if not all are wanted.
    pub stop_after: Option<Step>,
    /// Comes back filled in, in the outcome.
    pub inspection: Option<Inspection>,
    /// Whether the module is verified after each step or pass.
    pub verifies_each: bool,
}

impl Options {
    pub fn verify_after(&self, step: &str, module: &Module) -> Result<()> {
        let verified = if self.verifies_each { syntax::verify(module) } else { Ok(()) };
        verified.map_err(|error| {
            DiagnosticKind::WrongRewrite.error(error.span, format!("the module is not valid after `{step}`: {error}"))
        })
    }
}

impl Options {
    fn forbids_allocation(&self) -> bool {
        self.workspace && self.modify_public_functions
    }
}

/// What the pipeline found and chose.
#[derive(Clone, Debug, Default)]
pub(crate) struct Outcome {
    pub warnings: Vec<Diagnostic>,
    pub timings: Vec<(&'static str, Duration)>,
    /// The copies that bufferization made. Later steps erase many of them.
    pub copies: Vec<InsertedCopy>,
    pub workers: Selection,
    pub layouts: Selection,
    pub conventions: Selection,
    /// By function whose conventions changed, where its parameters and results come from.
    pub adapted: Map<Op, Adapted>,
    /// Of the module as it is printed, if that was asked for.
    pub price: Price,
    pub saturation: Statistics,
    /// By function, the temporaries that became its last parameters.
    pub temporaries: Map<Op, Vec<Temporary>>,
    /// By function, how its temporaries were packed.
    pub arenas: Map<Op, Vec<Arena>>,
    /// The results that come with a flag.
    pub flagged: Set<(Op, usize)>,
    /// What the new signatures promise.
    pub context: Context,
    /// Each function's type in the input, if the pipeline ran to its end.
    pub old_signatures: Option<OrderedMap<Op, Type>>,
    pub inspection: Option<Inspection>,
}

impl Outcome {
    pub fn rounds(&self) -> [&Selection; 3] {
        [&self.workers, &self.layouts, &self.conventions]
    }
}

/// Runs the steps that the module has not been through.
pub(crate) fn run(module: &mut Module, options: &Options) -> Result<Outcome> {
    let done: Option<Step> = last_step(module);
    let mut outcome = Outcome::default();
    if done.is_none() {
        notes::erase_all(module);
        limits::state(module, &options.max_sizes)?;
        outcome.old_signatures = options.stop_after.is_none().then(|| module.function_types());
    }
    let last: Step = options.stop_after.unwrap_or(Step::Free);
    for step in Step::ALL.into_iter().filter(|&step| Some(step) > done && step <= last) {
        let started: Instant = Instant::now();
        module.begin_stage();
        run_step(step, module, options, &mut outcome)?;
        options.verify_after(step.name(), module)?;
        outcome.timings.push((step.name(), started.elapsed()));
    }
    if last < Step::Free {
        for function in module.function_types().into_keys() {
            module.set_string_attr(function, notes::STAGE, done.map_or(last, |done| done.max(last)).name());
        }
    }
    Ok(outcome)
}

/// The step after which the module was printed, if all its functions agree.
fn last_step(module: &Module) -> Option<Step> {
    let noted =
        |function: Op| Step::ALL.into_iter().find(|step| module.str_attr(function, notes::STAGE) == Some(step.name()));
    let mut steps = module.function_types().into_keys().filter(|&function| !module.is_verbatim(function)).map(noted);
    steps.next()?.filter(|&first| steps.all(|step| step == Some(first)))
}

/// `outcome` is for reports: no step reads it.
fn run_step(step: Step, module: &mut Module, options: &Options, outcome: &mut Outcome) -> Result<()> {
    match step {
        Step::Bufferize => {
            let bufferized = bufferize::run(module, &bufferize::Options::for_conventions())?;
            (outcome.warnings, outcome.copies) = (bufferized.warnings, bufferized.copies);
            outcome.adapted = give_out_params(module, &options.rules, &mut outcome.warnings);
            free::prepare(module)?;
            cleanup::module(module);
        }
        Step::Workers => {
            outcome.workers = choosing(step, module, options, outcome, |stage, module| stage.add_workers(module))?
        }
        Step::Layouts => {
            outcome.layouts = choosing(step, module, options, outcome, |stage, module| stage.narrow_layouts(module))?
        }
        Step::Forward => with_policy(module, options, coalesce::remove_all_copies),
        Step::Choose => {
            let adapted: Map<Op, Adapted>;
            (outcome.conventions, adapted) =
                choosing(step, module, options, outcome, |stage, module| stage.choose(module))?;
            outcome.adapted.extend(adapted);
        }
        Step::Coalesce => (outcome.temporaries, outcome.arenas) = with_policy(module, options, memory::stage::coalesce),
        Step::Free => {
            (outcome.context, outcome.flagged) = free::place(module)?;
            module.erase_unused_constants();
            outcome.price =
                if options.prices { price(module, &outcome.context, &options.cost) } else { Price::default() };
            outcome
                .warnings
                .extend(options.forbids_allocation().then(|| obstacle::warnings(module)).into_iter().flatten());
            notes::erase_all(module);
        }
    }
    Ok(())
}

fn with_policy<T>(
    module: &mut Module,
    options: &Options,
    work: impl FnOnce(&mut Module, &CallGraph, Policy) -> T,
) -> T {
    let (graph, mut model) = (CallGraph::new(module), options.cost.clone());
    if options.forbids_allocation() {
        model.allocation = model.allocation.max(FORBIDDING_ALLOCATION);
    }
    model.idle_byte = model.idle_byte.max(options.least_idle_byte);
    let frequencies = Frequencies::new(module, &graph, model.guesses());
    work(
        module,
        &graph,
        Policy {
            frequencies: &frequencies,
            model: &model,
            packs: options.workspace,
            forbids_allocation: options.forbids_allocation(),
            effort: options.effort.0,
        },
    )
}

/// Runs a step that chooses among what the rules offer.
fn choosing<T>(
    step: Step,
    module: &mut Module,
    options: &Options,
    outcome: &mut Outcome,
    choose: impl FnOnce(&mut Stage, &mut Module) -> Result<T>,
) -> Result<T> {
    with_policy(module, options, |module, graph, policy| {
        let Options { ref rules, extractor, effort, modify_public_functions, ref pins, .. } = *options;
        let for_trials = Options {
            cost: policy.model.clone(),
            effort: Effort(0),
            pins: Vec::new(),
            prices: true,
            inspection: None,
            ..options.clone()
        };
        let mut saturator = Saturator::inspecting(rules, outcome.inspection.take().or(options.inspection.clone()));
        saturator.statistics = std::mem::take(&mut outcome.saturation);
        let finish = &|module: Module| cost_after(step, module, &for_trials);
        let mut stage = Stage {
            graph,
            rules,
            saturator,
            policy,
            extractor,
            effort: effort.0,
            modifies_public: modify_public_functions,
            pins,
            finish,
        };
        let chosen: Result<T> = choose(&mut stage, module);
        outcome.warnings.append(&mut stage.saturator.warnings);
        (outcome.saturation, outcome.inspection) = (stage.saturator.statistics, stage.saturator.inspection);
        chosen
    })
}

/// What a module that has been through `done` costs in the end. Infinite if a later step refuses it.
fn cost_after(done: Step, mut module: Module, options: &Options) -> f64 {
    let mut outcome = Outcome::default();
    let ran = Step::ALL.into_iter().filter(|&step| step > done).try_for_each(|step| {
        module.begin_stage();
        run_step(step, &mut module, options, &mut outcome)
    });
    let excess = options.max_peak.and_then(|limit| highest(&module, &outcome.price.footprints)?.1.checked_sub(limit));
    let allocates: bool = outcome.warnings.iter().any(|warning| warning.kind == DiagnosticKind::Allocation);
    let cost: f64 = if allocates { outcome.price.cost * BROKEN_PROMISE } else { outcome.price.cost };
    ran.map_or(f64::INFINITY, |()| cost + EXCESS_BYTE * excess.unwrap_or(0) as f64)
}
