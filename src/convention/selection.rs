//! The slots of a module as the variables of one problem, and the choices that solve it.

use super::pbqp::{Cost, DEFAULT_STEPS, Problem};
use super::slot::{Key, Slot};
use super::variables::{Choice, Variables};
use crate::dialect::function::Side;
use crate::ir::List;

/// Costs are whole multiples of this fraction, which leaves room to break ties by the order of offers.
pub(crate) const RESOLUTION: f64 = 256.0;

/// Larger costs count as this one, so that sums stay exact.
const LARGEST_COST: f64 = 1e15;

/// How the signatures of a module are picked from the legal ones.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Extractor {
    /// All together, at the least cost.
    #[default]
    Exact,
    /// One slot after another, each at the least cost given the others.
    Greedy,
    /// At random, from this seed. It shows that every legal choice is correct.
    Random(u64),
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Selection {
    pub variables: Variables,
    pub problem: Problem,
    /// By how much the estimate of the extractor's answer may be above the least one.
    pub gap: f64,
    /// The rewrites that were tried to refine that answer.
    pub trials: usize,
}

impl Selection {
    /// A slot that is no variable is plain.
    pub fn choice(&self, key: Key) -> Option<&Choice> {
        self.variables.get(&key).and_then(|variable| variable.option(variable.chosen))
    }

    pub fn chosen(&self) -> Vec<usize> {
        self.variables.values().map(|variable| variable.chosen).collect()
    }

    pub(super) fn choose(&mut self, options: &[usize]) {
        self.variables.values_mut().zip(options).for_each(|(variable, &option)| variable.chosen = option);
    }

    /// Starts the problem. A tie goes to the earlier option.
    pub(super) fn add_variables(&mut self) {
        for variable in self.variables.values() {
            let cost =
                |option| if variable.barred.contains(&option) { Cost::INFINITE } else { Cost::finite(option as u64) };
            self.problem.add_variable((0..variable.option_count()).map(cost));
        }
    }

    /// Returns whether some choices go together.
    pub(super) fn solve(&mut self, extractor: Extractor, effort: u32) -> bool {
        let exact = self.problem.solve(DEFAULT_STEPS.saturating_mul(effort.max(1).into()));
        let solution = match extractor {
            Extractor::Exact => None,
            // A pin can leave no legal start for single steps.
            Extractor::Greedy => Some(self.problem.greedy()).filter(|solution| solution.cost != Cost::INFINITE),
            Extractor::Random(seed) => Some(self.problem.random(seed)),
        };
        let (lower_bound, solution) = (exact.lower_bound, solution.unwrap_or(exact));
        if solution.cost != Cost::INFINITE {
            self.choose(&solution.options);
            self.gap = amount(solution.cost) - amount(lower_bound);
        }
        solution.cost != Cost::INFINITE
    }

    /// Per variable and option, about what it would add to the cost if it alone were changed.
    pub fn regrets(&self) -> Vec<Vec<f64>> {
        let chosen: Vec<usize> = self.chosen();
        let regrets = |(costs, &chosen): (List<Cost>, &usize)| {
            costs.iter().map(|&cost| amount(cost) - amount(costs[chosen])).collect()
        };
        self.problem.local_costs(&chosen).into_iter().zip(&chosen).map(regrets).collect()
    }

    /// Whether the slot is the layout of a result that is dropped, which shows in no signature.
    pub fn is_moot(&self, (function, slot): Key) -> bool {
        let is_dropped = |choice: &Choice| choice.sketch.crossing[Side::Results as usize].is_empty();
        matches!(slot, Slot::ResultLayout(index) if self.choice((function, Slot::Result(index))).is_some_and(is_dropped))
    }

    /// Adds to what each option of one slot costs. None forbids it.
    pub(super) fn add_single(&mut self, key: Key, cost: impl Fn(Option<&Choice>) -> Option<f64>) {
        if let Some((index, _, variable)) = self.variables.get_full(&key) {
            (0..variable.option_count())
                .for_each(|option| self.problem.add_cost(index, option, rounded(cost(variable.option(option)))));
        }
    }

    pub(super) fn add_pair(&mut self, a: Key, b: Key, cost: impl Fn(Option<&Choice>, Option<&Choice>) -> Option<f64>) {
        match (self.variables.get_full(&a), self.variables.get_full(&b)) {
            (Some((a, _, left)), Some((b, _, right))) => {
                self.problem.add_edge(a, b, |x, y| rounded(cost(left.option(x), right.option(y))))
            }
            (Some(_), None) => self.add_single(a, |choice| cost(choice, None)),
            (None, _) => self.add_single(b, |choice| cost(None, choice)),
        }
    }
}

fn amount(cost: Cost) -> f64 {
    cost.amount().map_or(f64::INFINITY, |amount| amount as f64 / RESOLUTION)
}

fn rounded(cost: Option<f64>) -> Cost {
    cost.map_or(Cost::INFINITE, |cost| Cost::rounded((cost * RESOLUTION).min(LARGEST_COST)))
}
