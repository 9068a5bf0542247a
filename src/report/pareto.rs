//! The plans for a whole module that no other beats in overhead, peak and code size together.
//!
//! A Pareto local search: each plan on the front is tried with one more flag or pin, while the budget lasts.

use std::collections::VecDeque;

use rayon::prelude::*;
use serde::Serialize;

use super::candidates::{candidates, open_slots};
use super::measure::{measure, objectives};
use crate::analysis::call_graph::CallGraph;
use crate::convention::pin::{Pin, function_names};
use crate::cost::{CostModel, Usage};
use crate::diagnostic::{Diagnostic, Result};
use crate::ir::{Module, Set};
use crate::pipeline::Options;
use crate::rewriter::{Rewriter, Rewritten};
use crate::source::Source;
use crate::threads::with_threads;

/// At an effort of one, the plans together have about this many ops, and their number is within these bounds.
const OPS_REWRITTEN: usize = 10_000;
const PLANS: [usize; 2] = [12, 48];

/// Plans that are tried at one time. It is not the number of threads, which must not change the result.
const BATCH: usize = 4;

/// A search for the trade-offs of a whole module.
///
/// ```
/// use bufsat::{Pareto, Rewriter, Source};
///
/// let source = Source::new("decay.mlir", std::fs::read_to_string("examples/decay.mlir").unwrap());
/// let front = Pareto::new().run(&Rewriter::new(), &source)?;
/// let leanest = front.plans.iter().min_by_key(|plan| plan.predicted.peak).unwrap();
/// assert!(leanest.applied_to(&Rewriter::new()).rewrite(&source)?.to_text().contains("memref"));
/// # Ok::<(), bufsat::Diagnostic>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Pareto {
    measures: bool,
}

/// The best trade-offs among the plans that were tried.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Front {
    /// The name of the source.
    pub file: String,
    /// The undominated plans and the chosen one, by overhead.
    pub plans: Vec<Plan>,
    /// The other plans that were tried, but for those with the figures of an earlier one.
    pub dominated: Vec<Plan>,
    /// How many plans were tried.
    pub tried: usize,
    /// False if every change to every plan on the front was tried.
    pub is_cut_short: bool,
    /// The chosen plan's figures rest on guessed trip counts or sizes.
    pub is_guessed: bool,
    #[serde(skip)]
    warnings: Vec<Diagnostic>,
}

/// One way to rewrite the whole module.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Plan {
    /// The arguments that make `bufsat opt` give this plan, after those that the search started from.
    pub flags: Vec<String>,
    /// That of `predicted`.
    pub overhead: u64,
    /// In ops, as the cost model counts them.
    pub code_size: u64,
    /// What the module is expected to spend.
    pub predicted: Usage,
    /// What it spends in the interpreter, if that was asked for.
    pub measured: Option<Usage>,
    /// It is what the rewriter does with no further flag.
    pub is_chosen: bool,
    /// No plan that was tried is better in overhead, peak or code size without being worse in another.
    pub is_undominated: bool,
    /// Overhead, peak and code size.
    #[serde(skip)]
    point: [u64; 3],
    #[serde(skip)]
    changes: Vec<Change>,
}

#[derive(Clone, Debug)]
enum Change {
    Cost(&'static str, Box<CostModel>),
    Workspace,
    WithoutRule(String),
    Pin(Pin),
}

/// A plan, and the changes to it that are still to try.
struct Node {
    plan: Plan,
    untried: VecDeque<Change>,
}

impl Change {
    fn flags(&self) -> Vec<String> {
        match self {
            Change::Cost(name, _) => vec!["--cost".into(), (*name).into()],
            Change::Workspace => vec!["--workspace".into()],
            Change::WithoutRule(name) => vec!["--disable-rule".into(), name.clone()],
            Change::Pin(pin) => vec!["--pin".into(), pin.to_string()],
        }
    }
}

fn changed(rewriter: &Rewriter, changes: &[Change]) -> Rewriter {
    let mut rewriter = rewriter.clone();
    for change in changes {
        match change {
            Change::Cost(_, model) => rewriter = rewriter.with_cost_model(CostModel::clone(model)),
            Change::Workspace => rewriter.options.workspace = true,
            Change::WithoutRule(name) => rewriter.options.rules = rewriter.options.rules.without(name),
            Change::Pin(pin) => rewriter.options.pins.push(pin.clone()),
        }
    }
    rewriter
}

impl Plan {
    /// The rewriter that gives this plan, if `rewriter` is the one that the search started from.
    pub fn applied_to(&self, rewriter: &Rewriter) -> Rewriter {
        changed(rewriter, &self.changes)
    }

    /// The flags, quoted for a shell.
    pub(super) fn command_line(&self) -> String {
        shlex::try_join(self.flags.iter().map(String::as_str)).unwrap_or_else(|_| self.flags.join(" "))
    }

    fn is_within(&self, other: &Plan) -> bool {
        self.point.into_iter().zip(other.point).all(|(ours, theirs)| ours <= theirs)
    }
}

impl Front {
    /// What the chosen rewrite left as it was, and why.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }
}

impl Pareto {
    /// A search that runs nothing.
    pub fn new() -> Pareto {
        Pareto::default()
    }

    /// Whether each plan on the front is run in the interpreter too.
    pub fn with_measuring(self, measures: bool) -> Pareto {
        Pareto { measures }
    }

    /// Rewrites the module once per plan, in parallel. The effort of `rewriter` multiplies their number.
    pub fn run(&self, rewriter: &Rewriter, source: &Source) -> Result<Front> {
        let rewriter = &rewriter.for_reports();
        let input = rewriter.parse(source)?;
        let per_effort = (OPS_REWRITTEN / input.op_capacity()).clamp(PLANS[0], PLANS[1]);
        let budget = per_effort.saturating_mul(rewriter.options.effort.0 as usize);
        let chosen = rewriter.rewrite_module(input.clone())?;
        let mut search =
            Search { nodes: vec![Node::new(&rewriter.options, Vec::new(), &chosen)], seen: Set::default() };
        while let batch @ [_, ..] = &search.batch(BATCH.min(budget - search.seen.len()))[..] {
            let attempt = |changes: &Vec<Change>| attempt(rewriter, &input, changes);
            let nodes: Vec<Node> = with_threads(|| batch.par_iter().filter_map(attempt).collect())?;
            nodes.into_iter().for_each(|node| search.add(node));
        }
        let (tried, is_cut_short) = (1 + search.seen.len(), !search.batch(1).is_empty());
        let mut plans: Vec<Plan> = search.nodes.into_iter().map(|node| node.plan).collect();
        plans.sort_by_key(|plan| plan.point);
        let (mut plans, dominated): (Vec<Plan>, _) =
            plans.into_iter().partition(|plan| plan.is_undominated || plan.is_chosen);
        if self.measures {
            let run = |plan: &mut Plan| -> Result<()> {
                plan.measured = Some(measure(&plan.applied_to(rewriter).rewrite_module(input.clone())?.module)?);
                Ok(())
            };
            let results: Vec<Result<()>> = with_threads(|| plans.par_iter_mut().map(run).collect())?;
            results.into_iter().collect::<Result<()>>()?;
        }
        let (is_guessed, warnings) = (chosen.outcome.price.is_guessed, chosen.outcome.warnings);
        Ok(Front { file: source.name().into(), plans, dominated, tried, is_cut_short, is_guessed, warnings })
    }
}

/// None if the changes exclude each other.
fn attempt(rewriter: &Rewriter, input: &Module, changes: &[Change]) -> Option<Node> {
    let rewriter = changed(rewriter, changes);
    Some(Node::new(&rewriter.options, changes.to_vec(), &rewriter.rewrite_module(input.clone()).ok()?))
}

struct Search {
    nodes: Vec<Node>,
    /// The changes of each plan that was tried, as sorted flags.
    seen: Set<Vec<Vec<String>>>,
}

impl Search {
    /// New plans, taken in turn from the chosen one and those on the front.
    fn batch(&mut self, size: usize) -> Vec<Vec<Change>> {
        let mut batch = Vec::new();
        let is_open = |node: &Node| (node.plan.is_undominated || node.plan.is_chosen) && !node.untried.is_empty();
        while batch.len() < size
            && let Some(index) = self.nodes.iter().position(is_open)
        {
            let mut node = self.nodes.remove(index);
            let changes: Vec<Change> = node.plan.changes.iter().cloned().chain(node.untried.pop_front()).collect();
            let mut key: Vec<Vec<String>> = changes.iter().map(Change::flags).collect();
            key.sort();
            batch.extend(self.seen.insert(key).then_some(changes));
            self.nodes.push(node);
        }
        batch
    }

    fn add(&mut self, mut node: Node) {
        if self.nodes.iter().all(|old| old.plan.point != node.plan.point) {
            node.plan.is_undominated = !self.nodes.iter().any(|old| old.plan.is_within(&node.plan));
            self.nodes.iter_mut().for_each(|old| old.plan.is_undominated &= !node.plan.is_within(&old.plan));
            self.nodes.push(node);
        }
    }
}

impl Node {
    fn new(options: &Options, changes: Vec<Change>, output: &Rewritten) -> Node {
        let (price, is_chosen) = (&output.outcome.price, changes.is_empty());
        let (point @ [overhead, _, code_size], predicted) = (objectives(price), price.usage);
        let has_preset = changes.iter().any(|change| matches!(change, Change::Cost(..)));
        let mut untried: VecDeque<Change> = presets(&options.cost).filter(|_| !has_preset).collect();
        untried.extend((!options.workspace).then_some(Change::Workspace));
        untried.extend(rules_in_use(options, output).into_iter().chain(pins(output)));
        let flags = changes.iter().flat_map(Change::flags).collect();
        let plan = Plan {
            flags,
            overhead,
            code_size,
            predicted,
            measured: None,
            is_chosen,
            is_undominated: true,
            point,
            changes,
        };
        Node { plan, untried }
    }
}

/// Only those with the same guesses, since other guesses give figures that cannot be compared.
fn presets(ours: &CostModel) -> impl Iterator<Item = Change> {
    let guesses = |model: &CostModel| [model.unknown_trip_count, model.unknown_size, model.recursion_depth];
    CostModel::preset_names().filter_map(move |name| {
        let model = CostModel::preset(name).filter(|model| model != ours && guesses(model) == guesses(ours))?;
        Some(Change::Cost(name, Box::new(model)))
    })
}

/// To leave out each rule that fired, and offers a convention that was chosen.
fn rules_in_use(options: &Options, output: &Rewritten) -> Vec<Change> {
    let variables = output.outcome.rounds().into_iter().flat_map(|round| round.variables.values());
    let chosen: Set<&str> =
        variables.filter_map(|variable| Some(&*variable.option(variable.chosen)?.instance.convention.name)).collect();
    let mut fired: Vec<String> = output.outcome.saturation.firings.keys().map(ToString::to_string).collect();
    fired.retain(|rule| {
        let alone = options.rules.subset(&[rule]);
        chosen.iter().any(|convention| alone.offers(convention))
    });
    fired.sort();
    fired.into_iter().map(Change::WithoutRule).collect()
}

/// Each function's most promising pin, then each one's second, and so on. Functions that hold more come first.
fn pins(output: &Rewritten) -> Vec<Change> {
    let (open, footprints) = (open_slots(&output.outcome), &output.outcome.price.footprints);
    let mut ranked: Vec<(usize, f64, Pin)> = Vec::new();
    for (name, function) in function_names(&output.module, &CallGraph::new(&output.module)) {
        let peak = footprints.get(&function).map_or(0.0, |footprint| footprint.peak);
        let pins = open.get(&function).into_iter().flat_map(|slots| candidates(&name, slots).others);
        ranked.extend(pins.enumerate().map(|(rank, pin)| (rank, peak, pin)));
    }
    ranked.sort_by(|a, b| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1)));
    ranked.into_iter().map(|(_, _, pin)| Change::Pin(pin)).collect()
}
