//! Solves what the exact reductions leave: a lower bound by message passing, an assignment by
//! rounding and local search, and then branch and bound between the two.

use std::cmp::Reverse;

use super::graph::{FORBIDDEN, Graph, UNIT, Weight};
use super::problem::Cost;

/// How often a component's bound is raised and its assignment improved, at most.
const ROUNDS: usize = 13;
/// Pairs of sweeps of message passing in a round. The first rounds have fewer, which is enough for most programs.
const SWEEPS: usize = 3;
/// The rounds end once the gap is below this fraction of the cost.
const CLOSE_ENOUGH: Weight = 200;
/// Branch and bound is tried only if the budget pays for this many nodes.
const FEWEST_NODES: u64 = 64;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Assignment {
    weight: Weight,
    options: Vec<usize>,
}

impl Assignment {
    /// Whole assignments differ by whole units, so none lies in a smaller gap.
    fn is_optimal(&self, graph: &Graph) -> bool {
        self.weight - graph.floor < UNIT
    }
}

/// An assignment and a lower bound.
pub(super) fn solve(mut graph: Graph, mut steps: u64) -> (Vec<usize>, Cost) {
    graph.reduce();
    let (mut options, mut bound) = (vec![0; graph.len()], graph.floor);
    let mut components = graph.components();
    components.sort_by_key(|(_, component)| component.size());
    for (members, mut component) in components {
        let mut best = approximate(&mut component);
        let is_affordable = component.size() * FEWEST_NODES <= steps;
        bound += match best.is_optimal(&component) {
            true => best.weight,
            false if is_affordable => branch(component, &mut best, &mut steps),
            false => component.floor,
        };
        for (member, option) in members.into_iter().zip(best.options) {
            options[member] = option;
        }
    }
    graph.complete(&mut options);
    let whole = u64::try_from((bound + UNIT - 1) / UNIT).unwrap_or(u64::MAX);
    (options, if bound >= FORBIDDEN { Cost::INFINITE } else { Cost::finite(whole) })
}

fn approximate(graph: &mut Graph) -> Assignment {
    let mut order: Vec<usize> = (0..graph.len()).collect();
    order.sort_by_key(|&variable| Reverse(graph.degree(variable)));
    let (mut shuffled, mut random) = (order.clone(), fastrand::Rng::with_seed(0));
    let mut best: Option<Assignment> = None;
    for round in 0..ROUNDS {
        for _ in 0..SWEEPS.min(round + 1) {
            graph.tighten(true);
            graph.tighten(false);
        }
        let rounded = descend(graph, &order, |graph, variable| by_outlook(graph, variable)[0]);
        if rounded.is_optimal(graph) {
            return rounded;
        }
        let known: Assignment = best.unwrap_or_else(|| descend(graph, &order, |_, _| 0));
        // Keeping some options and solving the rest exactly can only make an assignment cheaper.
        random.shuffle(&mut shuffled);
        let is_close = |best: &Assignment| (best.weight - graph.floor) <= best.weight.min(FORBIDDEN) / CLOSE_ENOUGH;
        let improve = |start: Assignment| {
            if is_close(&start) { start } else { descend(graph, &shuffled, |_, variable| start.options[variable]) }
        };
        best = Some(if is_close(&rounded) { known.min(rounded) } else { improve(known).min(improve(rounded)) });
        if round + 1 >= SWEEPS && best.as_ref().is_some_and(is_close) {
            break;
        }
    }
    best.expect("there is a round")
}

/// Fixes variables in `order` as `choose` says, except those that reductions remove on the way.
fn descend(graph: &Graph, order: &[usize], choose: impl Fn(&Graph, usize) -> usize) -> Assignment {
    let mut graph = graph.clone();
    for &variable in order {
        if !graph.is_removed(variable) {
            graph.fix(variable, choose(&graph, variable));
            graph.reduce();
        }
    }
    finished(&graph)
}

fn finished(graph: &Graph) -> Assignment {
    let mut options = vec![0; graph.len()];
    graph.complete(&mut options);
    Assignment { weight: graph.floor, options }
}

/// The variable's options, the most promising first.
fn by_outlook(graph: &Graph, variable: usize) -> Vec<usize> {
    let mut options: Vec<usize> = (0..graph.options(variable)).collect();
    options.sort_by_cached_key(|&option| graph.outlook(variable, option));
    options
}

/// Improves `best`, and returns a lower bound for `graph`. The depth is below the root of `steps`,
/// since each level costs at least a step per variable.
fn branch(mut graph: Graph, best: &mut Assignment, steps: &mut u64) -> Weight {
    graph.reduce();
    graph.tighten(true);
    graph.tighten(false);
    let remaining = (0..graph.len()).filter(|&variable| !graph.is_removed(variable));
    let Some(variable) = remaining.min_by_key(|&variable| Reverse(graph.degree(variable))) else {
        if graph.floor < best.weight {
            *best = finished(&graph);
        }
        return graph.floor;
    };
    let mut bound = Weight::MAX;
    for option in by_outlook(&graph, variable) {
        let least = graph.floor + graph.outlook(variable, option);
        if least >= best.weight.min(FORBIDDEN) || *steps < graph.size() {
            return bound.min(least);
        }
        *steps -= graph.size();
        let mut narrowed = graph.clone();
        narrowed.fix(variable, option);
        bound = bound.min(branch(narrowed, best, steps));
    }
    bound
}
