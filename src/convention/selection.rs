//! The slots of a module as the variables of one problem, and the choices that solve it.

use std::sync::Arc;

use super::choice::{Choice, Offer};
use super::cost::CostModel;
use super::pbqp::{Cost, DEFAULT_STEPS, Problem, Solution};
use super::pin::Pins;
use super::tally::Tally;
use super::variables::{Key, Variables};
use crate::diagnostic::Diagnostic;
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
    /// The cost of the choices, and a cost that no choices can be below.
    pub cost: f64,
    pub lower_bound: f64,
    /// What the choices are expected to allocate and copy, if `tally` was called.
    pub predicted: Tally,
    /// Why the pins cannot hold, if they cannot. Every choice is `Plain` then.
    pub unmet_pin: Option<Diagnostic>,
}

/// Takes down costs: of all options for the solver or, once those are made, of the choices.
pub(super) struct Ledger<'a> {
    selection: &'a mut Selection,
    model: &'a CostModel,
    is_solved: bool,
}

impl Selection {
    pub(super) fn with_capacity(variables: usize) -> Selection {
        let problem: Problem = Problem::with_capacity(variables);
        Selection { variables: Variables::with_capacity(variables), problem, ..Selection::default() }
    }

    pub fn choice(&self, key: Key) -> &Choice {
        self.variables.get(key).map_or(&Choice::Plain, |variable| &variable.offers[variable.chosen].choice)
    }

    pub(super) fn solve(
        &mut self,
        model: &CostModel,
        extractor: Extractor,
        pins: Pins,
        price: impl FnOnce(&mut Ledger),
    ) {
        if let Err(error) = pins.apply(self) {
            return self.unmet_pin = Some(error);
        }
        for variable in self.variables.values() {
            let cost =
                |option| if variable.barred.contains(&option) { Cost::INFINITE } else { Cost::finite(option as u64) };
            self.problem.add_variable((0..variable.offers.len()).map(cost));
        }
        price(&mut Ledger { selection: self, model, is_solved: false });
        let Solution { options, cost, lower_bound } = match extractor {
            Extractor::Exact => self.problem.solve(DEFAULT_STEPS),
            // A pin can leave no legal start for single steps.
            Extractor::Greedy => Some(self.problem.greedy())
                .filter(|solution| solution.cost != Cost::INFINITE)
                .unwrap_or_else(|| self.problem.solve(DEFAULT_STEPS)),
            Extractor::Random(seed) => self.problem.random(seed),
        };
        if cost != Cost::INFINITE {
            self.variables.values_mut().zip(options).for_each(|(variable, option)| variable.chosen = option);
        } else if self.variables.values().any(|variable| !variable.barred.is_empty()) {
            let key = |variable: usize| self.variables.entries()[variable].0;
            self.unmet_pin = Some(pins.conflict(self.problem.clash().map(|pair| pair.map(key))));
        }
        [self.cost, self.lower_bound] = [cost, lower_bound].map(amount);
    }

    /// `price` must enter the same costs as it did for `solve`.
    pub(super) fn tally(&mut self, model: &CostModel, price: impl FnOnce(&mut Ledger)) {
        price(&mut Ledger { selection: self, model, is_solved: true });
    }

    /// Per variable and offer, about what it would add to the cost if it alone were changed.
    pub fn regrets(&self) -> Vec<Vec<f64>> {
        let chosen: Vec<usize> = self.variables.values().map(|variable| variable.chosen).collect();
        let regrets = |(costs, &chosen): (List<Cost>, &usize)| {
            costs.iter().map(|&cost| amount(cost) - amount(costs[chosen])).collect()
        };
        self.problem.local_costs(&chosen).into_iter().zip(&chosen).map(regrets).collect()
    }

    /// The exact extractor's lower bound, whichever extractor chose.
    pub fn optimum(&self) -> f64 {
        amount(self.problem.solve(DEFAULT_STEPS).lower_bound)
    }
}

impl Ledger<'_> {
    pub fn offers(&self, key: Key, choice: &Choice) -> bool {
        self.selection
            .variables
            .get(key)
            .is_some_and(|variable| variable.offers.iter().any(|offer| offer.choice == *choice))
    }

    pub fn all_offers(&self, key: Key) -> Arc<[Offer]> {
        self.selection.variables.get(key).map_or_else(Arc::default, |variable| variable.offers.clone())
    }

    /// A slot that is no variable is `Plain`.
    pub fn single(&mut self, key: Key, cost: impl Fn(&Choice) -> Tally) {
        self.enter(key, |choice| Some(cost(choice)));
    }

    fn enter(&mut self, key: Key, cost: impl Fn(&Choice) -> Option<Tally>) {
        let selection = &mut *self.selection;
        if self.is_solved {
            selection.predicted = selection.predicted + cost(selection.choice(key)).unwrap_or_default();
        } else if let Some(index) = selection.variables.number(key) {
            for (option, offer) in selection.variables.entries()[index].1.offers.iter().enumerate() {
                selection.problem.add_cost(index, option, weigh(self.model, cost(&offer.choice)));
            }
        }
    }

    /// A cost of None forbids the pair.
    pub fn pair(&mut self, a: Key, b: Key, cost: impl Fn(&Choice, &Choice) -> Option<Tally>) {
        let selection = &mut *self.selection;
        if self.is_solved {
            selection.predicted =
                selection.predicted + cost(selection.choice(a), selection.choice(b)).unwrap_or_default();
            return;
        }
        match (selection.variables.number(a), selection.variables.number(b)) {
            (Some(a), Some(b)) => {
                let [left, right] = [a, b].map(|number| &selection.variables.entries()[number].1.offers);
                selection.problem.add_edge(a, b, |x, y| weigh(self.model, cost(&left[x].choice, &right[y].choice)));
            }
            (Some(_), None) => self.enter(a, |choice| cost(choice, &Choice::Plain)),
            (None, _) => self.enter(b, |choice| cost(&Choice::Plain, choice)),
        }
    }
}

fn amount(cost: Cost) -> f64 {
    cost.amount().map_or(f64::INFINITY, |amount| amount as f64 / RESOLUTION)
}

fn weigh(model: &CostModel, tally: Option<Tally>) -> Cost {
    tally.map_or(Cost::INFINITE, |tally| Cost::rounded((tally.weigh(model) * RESOLUTION).min(LARGEST_COST)))
}
