//! Improves the solver's answer by trying changes to it for real, the most promising first.

use super::pbqp::{Cost, Problem};
use super::selection::Selection;
use super::variables::PLAIN;
use crate::ir::{Op, OrderedMap, Set};

/// What the solver may spend on fitting the other choices around a change.
const STEPS: u64 = 10_000;

/// A change that saves a smaller part of the cost is not worth a less plain program.
const LEAST_GAIN: f64 = 0.003;

/// Some variables, each with the option that it is to have.
type Move = Vec<(usize, usize)>;

/// `cost_of` gives the true cost of an option per variable, and is asked at most `budget` times.
pub(super) fn refine(selection: &mut Selection, budget: usize, mut cost_of: impl FnMut(&Selection, &[usize]) -> f64) {
    let moves: Vec<Move> = if budget < 2 { Vec::new() } else { moves(selection) };
    if moves.is_empty() {
        return;
    }
    let mut best: Vec<usize> = selection.chosen();
    let (mut least, mut seen) = (cost_of(selection, &best), Set::from_iter([best.clone()]));
    // The moves that were taken, which the solver must not undo.
    let mut taken: OrderedMap<usize, usize> = OrderedMap::default();
    let mut idle: usize = 0;
    for change in moves.iter().cycle() {
        if idle == moves.len() || seen.len() >= budget {
            break;
        }
        idle += 1;
        if change.iter().all(|&(variable, option)| best[variable] == option) {
            continue;
        }
        let mut alone: Vec<usize> = best.clone();
        change.iter().for_each(|&(variable, option)| alone[variable] = option);
        let mut forced: OrderedMap<usize, usize> = taken.clone();
        forced.extend(change.iter().copied());
        for options in [solved_around(&selection.problem, &forced), alone] {
            if selection.problem.evaluate(&options) != Cost::INFINITE && seen.insert(options.clone()) {
                let cost: f64 = cost_of(selection, &options);
                if cost < least * (1.0 - LEAST_GAIN) {
                    (least, best, idle) = (cost, options, 0);
                    taken.clone_from(&forced);
                }
            }
        }
    }
    selection.trials = seen.len();
    selection.choose(&best);
}

/// The cheapest assignment among those that keep as many of the `wanted` options as can go together, later ones first.
fn solved_around(problem: &Problem, wanted: &OrderedMap<usize, usize>) -> Vec<usize> {
    const MISSED: u64 = 1 << 44;
    let mut problem: Problem = problem.clone();
    for (rank, (&variable, &option)) in (0..).zip(wanted) {
        for other in (0..problem.option_count(variable)).filter(|&other| other != option) {
            problem.add_cost(variable, other, Cost::finite(MISSED + rank * (MISSED >> 12)));
        }
    }
    problem.solve(STEPS).options
}

/// Each convention for the whole module; then, by how much they might gain, for one function and for one slot.
fn moves(selection: &Selection) -> Vec<Move> {
    let regrets: Vec<Vec<f64>> = selection.regrets();
    let mut groups: OrderedMap<(Option<Op>, &str), Move> = OrderedMap::default();
    let mut singles: Vec<Move> = Vec::new();
    for (number, (&(function, _), variable)) in selection.variables.iter().enumerate() {
        let mut options: Vec<usize> =
            (0..variable.option_count()).filter(|&option| regrets[number][option].is_finite()).collect();
        options.sort_by(|&a, &b| regrets[number][a].total_cmp(&regrets[number][b]));
        for option in options {
            singles.push(vec![(number, option)]);
            let name: &str = variable.option(option).map_or(PLAIN, |choice| &choice.instance.convention.name);
            for scope in [None, Some(function)] {
                let group: &mut Move = groups.entry((scope, name)).or_default();
                group.extend(group.last().is_none_or(|last| last.0 != number).then_some((number, option)));
            }
        }
    }
    let regret = |change: &Move| change.iter().map(|&(variable, option)| regrets[variable][option]).sum::<f64>();
    let is_chosen =
        |change: &Move| change.iter().all(|&(variable, option)| selection.variables[variable].chosen == option);
    let groups = groups
        .into_iter()
        .filter(|(_, group)| group.len() > 1)
        .map(|((function, _), group)| (function.is_some(), group));
    // Going back to the solver's choice matters only after other moves.
    let ranked = |(is_local, change): (bool, Move)| ((is_chosen(&change), is_local), regret(&change), change);
    let mut moves: Vec<((bool, bool), f64, Move)> =
        groups.chain(singles.into_iter().map(|single| (true, single))).map(ranked).collect();
    moves.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
    moves.into_iter().map(|(_, _, change)| change).collect()
}
