//! A problem: the cost of each option, and of each pair of options along an edge.

use std::iter::Sum;
use std::ops::Add;

use super::pairs::Pairs;
use crate::ir::List;

/// A whole number or infinity. Sums of finite costs saturate, and stay finite.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Cost(u64);

impl Cost {
    pub const ZERO: Cost = Cost(0);
    /// The cost of what is not allowed.
    pub const INFINITE: Cost = Cost(u64::MAX);

    pub fn finite(amount: u64) -> Cost {
        Cost(amount.min(u64::MAX - 1))
    }

    /// The nearest finite cost.
    pub fn rounded(amount: f64) -> Cost {
        // `round` is a call into the C library, and this is done for every cell.
        Cost::finite((amount + 0.5) as u64)
    }

    /// None for infinity.
    pub fn amount(self) -> Option<u64> {
        (self != Cost::INFINITE).then_some(self.0)
    }
}

impl Add for Cost {
    type Output = Cost;

    fn add(self, other: Cost) -> Cost {
        self.amount().zip(other.amount()).map_or(Cost::INFINITE, |(a, b)| Cost::finite(a.saturating_add(b)))
    }
}

impl Sum for Cost {
    fn sum<I: Iterator<Item = Cost>>(costs: I) -> Cost {
        costs.fold(Cost::ZERO, Add::add)
    }
}

/// Variables are numbered from zero, in the order they were added.
#[derive(Clone, Debug, Default)]
pub(crate) struct Problem {
    pub(super) variables: Vec<List<Cost>>,
    /// The lower and the higher variable, and where their matrix starts in `cells`.
    pub(super) edges: Vec<([u32; 2], usize)>,
    pub(super) pairs: Pairs,
    /// A matrix has a row per option of the lower variable.
    pub(super) cells: Vec<Cost>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Solution {
    /// Per variable, its option.
    pub options: Vec<usize>,
    /// Infinite if no feasible assignment was found.
    pub cost: Cost,
    /// No assignment costs less. It equals `cost` when that is proven optimal.
    pub lower_bound: Cost,
}

impl Problem {
    /// Adds a variable with a cost per option, of which there must be one at least.
    pub fn add_variable(&mut self, costs: impl IntoIterator<Item = Cost>) -> usize {
        self.variables.push(costs.into_iter().collect());
        self.variables.len() - 1
    }

    pub fn option_count(&self, variable: usize) -> usize {
        self.variables[variable].len()
    }

    /// Adds to the cost of one option.
    pub fn add_cost(&mut self, variable: usize, option: usize, cost: Cost) {
        self.variables[variable][option] = self.variables[variable][option] + cost;
    }

    /// Adds `matrix(option of a, option of b)` to what the pair costs. `a` may be `b`.
    pub fn add_edge(&mut self, a: usize, b: usize, mut matrix: impl FnMut(usize, usize) -> Cost) {
        if a == b {
            return (0..self.variables[a].len()).for_each(|option| self.add_cost(a, option, matrix(option, option)));
        }
        let (low, high) = (a.min(b), a.max(b));
        let (rows, columns) = (self.variables[low].len(), self.variables[high].len());
        let edge: usize = self.pairs.get([low, high]).unwrap_or_else(|| {
            self.pairs.set([low, high], self.edges.len(), self.variables.len());
            self.edges.push(([low as u32, high as u32], self.cells.len()));
            self.cells.resize(self.cells.len() + rows * columns, Cost::ZERO);
            self.edges.len() - 1
        });
        let start: usize = self.edges[edge].1;
        for row in 0..rows {
            for (column, cell) in self.cells[start + row * columns..][..columns].iter_mut().enumerate() {
                *cell = *cell + if a == low { matrix(row, column) } else { matrix(column, row) };
            }
        }
    }

    /// The lower and the higher variable of an edge, and its matrix.
    pub(super) fn edge(&self, edge: usize) -> ([usize; 2], &[Cost]) {
        let (ends, start) = (self.edges[edge].0.map(|end| end as usize), self.edges[edge].1);
        (ends, &self.cells[start..][..self.variables[ends[0]].len() * self.variables[ends[1]].len()])
    }

    pub(super) fn edges(&self) -> impl Iterator<Item = ([usize; 2], &[Cost])> {
        (0..self.edges.len()).map(|edge| self.edge(edge))
    }

    /// Forbids the variable's other options.
    pub fn force(&mut self, variable: usize, option: usize) {
        for (other, cost) in self.variables[variable].iter_mut().enumerate() {
            if other != option {
                *cost = Cost::INFINITE;
            }
        }
    }

    /// Per variable and option, its cost beside the others' `options`. A pair that is not allowed
    /// counts for nothing, since the other could give way.
    pub fn local_costs(&self, options: &[usize]) -> Vec<List<Cost>> {
        let mut costs = self.variables.clone();
        for ([low, high], cells) in self.edges() {
            let columns = costs[high].len();
            let cell = |row: usize, column: usize| Cost::finite(cells[row * columns + column].amount().unwrap_or(0));
            costs[low].iter_mut().enumerate().for_each(|(row, cost)| *cost = *cost + cell(row, options[high]));
            costs[high].iter_mut().enumerate().for_each(|(column, cost)| *cost = *cost + cell(options[low], column));
        }
        costs
    }

    /// Two variables whose allowed options all exclude each other.
    pub fn clash(&self) -> Option<[usize; 2]> {
        let is_clash = |[low, high]: [usize; 2], cells: &[Cost]| {
            let (rows, columns) = (&self.variables[low], &self.variables[high]);
            let total = |at: usize| rows[at / columns.len()] + columns[at % columns.len()] + cells[at];
            (0..cells.len()).all(|at| total(at) == Cost::INFINITE)
        };
        self.edges().find(|&(ends, cells)| is_clash(ends, cells)).map(|(ends, _)| ends)
    }

    pub fn evaluate(&self, options: &[usize]) -> Cost {
        let alone = self.variables.iter().zip(options).map(|(costs, &option)| costs[option]);
        alone.chain((0..self.edges.len()).map(|edge| self.edge_cost(edge, options))).sum()
    }

    pub(super) fn edge_cost(&self, edge: usize, options: &[usize]) -> Cost {
        let ([low, high], cells) = self.edge(edge);
        cells[options[low] * self.variables[high].len() + options[high]]
    }

    /// Starts from each variable's first allowed option, and then lets each in turn take what is
    /// cheapest while the others stay as they are.
    pub fn greedy(&self) -> Solution {
        let mut incident = vec![List::new(); self.variables.len()];
        for (edge, ([low, high], _)) in self.edges().enumerate() {
            incident[low].push(edge);
            incident[high].push(edge);
        }
        let first_allowed = |costs: &List<Cost>| costs.iter().position(|&cost| cost != Cost::INFINITE).unwrap_or(0);
        let mut options: Vec<usize> = self.variables.iter().map(first_allowed).collect();
        for (variable, costs) in self.variables.iter().enumerate() {
            let mut best = (Cost::INFINITE, options[variable]);
            for (option, &cost) in costs.iter().enumerate() {
                options[variable] = option;
                let total = cost + incident[variable].iter().map(|&edge| self.edge_cost(edge, &options)).sum();
                if total < best.0 {
                    best = (total, option);
                }
            }
            options[variable] = best.1;
        }
        Solution { cost: self.evaluate(&options), options, lower_bound: Cost::ZERO }
    }

    /// Any feasible assignment: the best under random costs and the same prohibitions.
    pub fn random(&self, seed: u64) -> Solution {
        let (mut scrambled, mut random) = (self.clone(), fastrand::Rng::with_seed(seed));
        for cost in scrambled.variables.iter_mut().flatten().filter(|cost| **cost != Cost::INFINITE) {
            *cost = Cost::finite(random.u64(..1000));
        }
        for cost in scrambled.cells.iter_mut().filter(|cost| **cost != Cost::INFINITE) {
            *cost = Cost::ZERO;
        }
        let options = scrambled.solve(DEFAULT_STEPS).options;
        Solution { cost: self.evaluate(&options), options, lower_bound: Cost::ZERO }
    }
}

/// The matrix cells that branch and bound may visit: some ten milliseconds of work.
pub(crate) const DEFAULT_STEPS: u64 = 2_000_000;
