//! The default pipeline: from tensors to freed buffers, one stage after another.

use std::time::{Duration, Instant};

use crate::analysis::buffers::Context;
use crate::analysis::call_graph::CallGraph;
use crate::analysis::frequency::{Frequencies, Guesses};
use crate::analysis::summary::summarize;
use crate::bufferize::{self, InsertedCopy};
use crate::convention::choice::Temporary;
use crate::convention::coalescing;
use crate::convention::pin::Pin;
use crate::convention::selection::{Extractor, Selection};
use crate::convention::stage::Stage;
use crate::convention::{CostModel, Inspection, RuleSet, Saturator, Statistics};
use crate::diagnostic::{Diagnostic, Result};
use crate::dialect::notes;
use crate::ir::Map;
use crate::ir::{Module, Op, OrderedMap, Type};
use crate::memory::policy::Policy;
use crate::memory::{cleanup, coalesce, free};

/// The weight of an allocation when the entry point is to make none.
const FORBIDDING_ALLOCATION: f64 = 1e7;

/// The steps of the pipeline, in order. Each leaves a valid module.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Step {
    Bufferize,
    Layouts,
    Forward,
    Choose,
    Coalesce,
    Free,
}

impl Step {
    pub const ALL: [Step; 6] =
        [Step::Bufferize, Step::Layouts, Step::Forward, Step::Choose, Step::Coalesce, Step::Free];

    pub fn name(self) -> &'static str {
        ["bufferize", "layouts", "forward", "choose", "coalesce", "free"][self as usize]
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Options {
    pub rules: RuleSet,
    pub cost: CostModel,
    pub extractor: Extractor,
    pub workspace: bool,
    pub modify_public_functions: bool,
    pub pins: Vec<Pin>,
    /// Whether the outcome says what the choices were priced at, which takes a second pricing.
    pub tallies: bool,
    /// The last step to run, if not all are wanted.
    pub stop_after: Option<Step>,
    /// Comes back filled in, in the outcome.
    pub inspection: Option<Inspection>,
}

/// What the pipeline found and chose.
#[derive(Clone, Debug, Default)]
pub(crate) struct Outcome {
    pub warnings: Vec<Diagnostic>,
    pub timings: Vec<(&'static str, Duration)>,
    /// The copies that bufferization made. Later steps erase many of them.
    pub copies: Vec<InsertedCopy>,
    pub layouts: Selection,
    pub conventions: Selection,
    pub saturation: Statistics,
    /// By function, the temporaries that became its last parameters.
    pub temporaries: Map<Op, Vec<Temporary>>,
    /// What the new signatures promise.
    pub context: Context,
    /// Each function's type in the input, if the pipeline ran to its end.
    pub old_signatures: Option<OrderedMap<Op, Type>>,
    pub inspection: Option<Inspection>,
}

impl Options {
    pub fn guesses(&self) -> Guesses {
        Guesses {
            trip_count: self.cost.unknown_trip_count,
            size: self.cost.unknown_size,
            recursion_depth: self.cost.recursion_depth,
        }
    }
}

/// Runs the steps that the module has not been through.
pub(crate) fn run(module: &mut Module, options: &Options) -> Result<Outcome> {
    let done: Option<Step> = last_step(module);
    let mut outcome = Outcome::default();
    if done.is_none() {
        notes::erase_all(module);
        outcome.old_signatures = options.stop_after.is_none().then(|| module.function_types());
    }
    let last: Step = options.stop_after.unwrap_or(Step::Free);
    for step in Step::ALL.into_iter().filter(|&step| Some(step) > done && step <= last) {
        let started: Instant = Instant::now();
        module.begin_stage();
        run_step(step, module, options, &mut outcome)?;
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
            free::prepare(module)?;
            cleanup::module(module);
        }
        Step::Layouts => with_stage(module, options, outcome, |module, stage, outcome| {
            outcome.layouts = stage.narrow_layouts(module);
            cleanup::module(module);
        }),
        Step::Forward => with_stage(module, options, outcome, |module, stage, _| {
            coalesce::remove_all_copies(module, stage.graph, stage.policy)
        }),
        Step::Choose => with_stage(module, options, outcome, |module, stage, outcome| {
            let mut context: Context = summarize(module, stage.graph);
            let (selection, conventions) = stage.choose(module, &mut context);
            conventions.iter().for_each(|convention| convention.emit(module, stage.graph, &mut context));
            crate::analysis::grants::record(module, stage.graph, &context);
            for &function in stage.graph.functions() {
                let choice = selection.choice((function, crate::convention::choice::Slot::Temporaries));
                if *choice != crate::convention::choice::Choice::Plain {
                    module.set_string_attr(function, notes::TEMPORARIES, &choice.name());
                }
            }
            outcome.conventions = selection;
            cleanup::module(module);
        }),
        Step::Coalesce => with_stage(module, options, outcome, |module, stage, outcome| {
            outcome.temporaries = coalescing::coalesce(module, stage.graph, stage.policy)
        }),
        Step::Free => {
            outcome.context = free::place(module)?;
            module.erase_unused_constants();
            notes::erase_all(module);
        }
    }
    outcome.layouts.unmet_pin.take().or(outcome.conventions.unmet_pin.take()).map_or(Ok(()), Err)
}

fn with_stage(
    module: &mut Module,
    options: &Options,
    outcome: &mut Outcome,
    work: impl FnOnce(&mut Module, &mut Stage, &mut Outcome),
) {
    let graph = CallGraph::new(module);
    let frequencies = Frequencies::new(module, &graph, options.guesses());
    let mut model = options.cost.clone();
    if options.workspace && options.modify_public_functions {
        model.allocation = model.allocation.max(FORBIDDING_ALLOCATION);
    }
    let CostModel { allocation, allocated_byte, copied_byte, idle_byte, .. } = model;
    let mut stage = Stage {
        graph: &graph,
        saturator: Saturator::inspecting(&options.rules, outcome.inspection.take().or(options.inspection.clone())),
        policy: Policy {
            frequencies: &frequencies,
            allocation,
            allocated_byte,
            copied_byte,
            idle_byte,
            packs: options.workspace,
        },
        model: &model,
        frequencies: &frequencies,
        extractor: options.extractor,
        packs: options.workspace,
        modifies_public: options.modify_public_functions,
        pins: &options.pins,
        tallies: options.tallies,
    };
    stage.saturator.statistics = std::mem::take(&mut outcome.saturation);
    work(module, &mut stage, outcome);
    outcome.warnings.append(&mut stage.saturator.warnings);
    (outcome.saturation, outcome.inspection) = (stage.saturator.statistics, stage.saturator.inspection);
}
