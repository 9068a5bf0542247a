//! Partitioned Boolean quadratic programs: one option per variable, at a cost per option and per
//! pair of options of two variables.

mod graph;
mod nearby;
mod pairs;
mod problem;
mod search;
#[cfg(test)]
mod tests;

pub(crate) use nearby::Nearby;
pub(crate) use problem::{Cost, DEFAULT_STEPS, Problem, Solution};

use crate::ir::List;

impl Problem {
    /// The cheapest assignment, or a good one if branch and bound needs more than `steps`.
    pub fn solve(&self, steps: u64) -> Solution {
        if self.edges.is_empty() {
            let cheapest = |costs: &List<Cost>| (0..costs.len()).min_by_key(|&option| costs[option]).unwrap_or(0);
            let options: Vec<usize> = self.variables.iter().map(cheapest).collect();
            let cost: Cost = self.evaluate(&options);
            return Solution { options, cost, lower_bound: cost };
        }
        let (options, lower_bound) = search::solve(graph::Graph::of(self), steps);
        let cost = self.evaluate(&options);
        Solution { options, cost, lower_bound: lower_bound.min(cost) }
    }
}
