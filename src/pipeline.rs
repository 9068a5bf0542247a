//! The default pipeline: from tensors to freed buffers, one stage after another.

use std::time::{Duration, Instant};

use crate::analysis::buffers::Context;
use crate::analysis::call_graph::CallGraph;
use crate::analysis::frequency::{Frequencies, Guesses};
use crate::analysis::summary::Summaries;
use crate::bufferize::{self, InsertedCopy};
use crate::convention::pin::Pin;
use crate::convention::selection::{Extractor, Selection};
use crate::convention::stage::Stage;
use crate::convention::{CostModel, Inspection, RuleSet, Saturator, Statistics};
use crate::diagnostic::{Diagnostic, Result};
use crate::ir::{Module, Op, Table, Type};
use crate::memory::{coalesce, free};

/// The weight of an allocation when the entry point is to make none.
const FORBIDDING_ALLOCATION: f64 = 1e7;

/// The steps of the pipeline, in order. Each leaves a valid module.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Step {
    Bufferize,
    Layouts,
    Forward,
    Choose,
    Emit,
    Coalesce,
    Free,
}

impl Step {
    pub const ALL: [Step; 7] =
        [Step::Bufferize, Step::Layouts, Step::Forward, Step::Choose, Step::Emit, Step::Coalesce, Step::Free];

    pub fn name(self) -> &'static str {
        ["bufferize", "layouts", "forward", "choose", "emit", "coalesce", "free"][self as usize]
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
    /// What the new signatures promise.
    pub context: Context,
    /// Each function's type in the input, if the pipeline ran to its end.
    pub old_signatures: Option<Table<Op, Type>>,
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

pub(crate) fn run(module: &mut Module, options: &Options) -> Result<Outcome> {
    let (mut outcome, mut started) = (Outcome::default(), Instant::now());
    let mut timings = Vec::new();
    let mut goes_on_after = |step: Step| {
        timings.push((step.name(), std::mem::replace(&mut started, Instant::now()).elapsed()));
        (options.stop_after != Some(step)).then_some(())
    };
    outcome.old_signatures = options.stop_after.is_none().then(|| module.function_types());
    let bufferized = bufferize::run(module, &bufferize::Options::for_conventions())?;
    (outcome.warnings, outcome.copies) = (bufferized.warnings, bufferized.copies);
    if goes_on_after(Step::Bufferize).is_some() {
        free::prepare(module)?;
        rewrite_buffers(module, options, &mut outcome, &mut goes_on_after).transpose()?;
    }
    with_pins_met(Outcome { timings, ..outcome })
}

/// The other steps, for a module that was stopped after `Bufferize`.
pub(crate) fn resume(module: &mut Module, options: &Options) -> Result<Outcome> {
    let mut outcome = Outcome::default();
    free::prepare(module)?;
    rewrite_buffers(module, options, &mut outcome, &mut |_| Some(())).transpose()?;
    with_pins_met(outcome)
}

/// Only places the deallocations of a module that has no tensors.
pub(crate) fn free_only(module: &mut Module) -> Result<Outcome> {
    let old_signatures = Some(module.function_types());
    free::prepare(module)?;
    let graph = CallGraph::new(module);
    let context = Summaries::new(module, &graph).into_context();
    free::place(module, &graph, &context)?;
    Ok(Outcome { context, old_signatures, ..Outcome::default() })
}

fn with_pins_met(mut outcome: Outcome) -> Result<Outcome> {
    outcome.layouts.unmet_pin.take().or(outcome.conventions.unmet_pin.take()).map_or(Ok(outcome), Err)
}

fn rewrite_buffers(
    module: &mut Module,
    options: &Options,
    outcome: &mut Outcome,
    goes_on_after: &mut impl FnMut(Step) -> Option<()>,
) -> Option<Result<()>> {
    let graph = CallGraph::new(module);
    let frequencies = Frequencies::new(module, &graph, options.guesses());
    let mut model = options.cost.clone();
    if options.workspace && options.modify_public_functions {
        model.allocation = model.allocation.max(FORBIDDING_ALLOCATION);
    }
    let mut stage = Stage {
        graph: &graph,
        saturator: Saturator::inspecting(&options.rules, options.inspection.clone()),
        model: &model,
        frequencies: &frequencies,
        extractor: options.extractor,
        packs: options.workspace,
        modifies_public: options.modify_public_functions,
        pins: &options.pins,
        tallies: options.tallies,
    };
    outcome.layouts = stage.narrow_layouts(module);
    goes_on_after(Step::Layouts)?;

    let mut context =
        coalesce::remove_all_copies(module, &graph, stage.policy(), stage.widenable(module, &outcome.layouts));
    goes_on_after(Step::Forward)?;

    let (selection, conventions) = stage.choose(module, &mut context);
    outcome.conventions = selection;
    outcome.warnings.append(&mut stage.saturator.warnings);
    outcome.saturation = std::mem::take(&mut stage.saturator.statistics);
    outcome.inspection = stage.saturator.inspection.take();
    goes_on_after(Step::Choose)?;

    conventions.iter().for_each(|convention| convention.emit(module, &graph, &mut context));
    goes_on_after(Step::Emit)?;

    stage.coalesce(module, &mut context, &mut outcome.conventions);
    goes_on_after(Step::Coalesce)?;

    let placed = free::place(module, &graph, &context);
    module.erase_unused_constants();
    outcome.context = context;
    goes_on_after(Step::Free);
    Some(placed)
}
