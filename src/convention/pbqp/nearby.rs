//! What another option for one variable would cost, if the variables near it may follow.

use super::problem::{Cost, Problem};
use crate::ir::{List, OrderedSet};

/// The variables that may follow. The others stay, so that asking about each takes linear time in all.
const NEIGHBOURHOOD: usize = 48;
const STEPS: u64 = 20_000;

pub(crate) struct Nearby<'a> {
    problem: &'a Problem,
    options: Vec<usize>,
    /// Per variable, its neighbours.
    neighbours: Vec<List<usize>>,
}

impl<'a> Nearby<'a> {
    pub fn new(problem: &'a Problem, options: Vec<usize>) -> Nearby<'a> {
        let mut neighbours = vec![List::new(); problem.variables.len()];
        for ([low, high], _) in problem.edges() {
            neighbours[low].push(high);
            neighbours[high].push(low);
        }
        Nearby { problem, options, neighbours }
    }

    /// Per option of the variable, what the best assignment with it costs more. None where none is feasible.
    pub fn detours(&self, variable: usize) -> Vec<Option<i128>> {
        let members = self.around(variable);
        let part = self.part(&members);
        let present: Vec<usize> = members.iter().map(|&member| self.options[member]).collect();
        let detour = |option: usize| {
            let mut forced = part.clone();
            forced.force(0, option);
            Some(i128::from(forced.solve(STEPS).cost.amount()?) - i128::from(part.evaluate(&present).amount()?))
        };
        (0..part.variables[0].len()).map(detour).collect()
    }

    /// The variable, then the nearest others.
    fn around(&self, variable: usize) -> OrderedSet<usize> {
        let (mut members, mut next) = (OrderedSet::from_iter([variable]), 0);
        while let Some(&member) = members.get_index(next) {
            let few =
                self.neighbours[member].iter().filter(|&&other| self.neighbours[other].len() <= 4 * NEIGHBOURHOOD);
            members.extend(few.take(NEIGHBOURHOOD.saturating_sub(members.len())));
            next += 1;
        }
        members
    }

    /// The problem that is left when all other variables keep their options.
    fn part(&self, members: &OrderedSet<usize>) -> Problem {
        let mut part = Problem::default();
        members.iter().for_each(|&member| _ = part.add_variable(self.problem.variables[member].iter().copied()));
        for (at, &member) in members.iter().enumerate() {
            for &other in &self.neighbours[member] {
                match members.get_index_of(&other) {
                    Some(later) if later > at => part.add_edge(at, later, |x, y| self.pair((member, x), (other, y))),
                    Some(_) => {}
                    None => part.add_edge(at, at, |x, _| self.pair((member, x), (other, self.options[other]))),
                }
            }
        }
        part
    }

    fn pair(&self, a: (usize, usize), b: (usize, usize)) -> Cost {
        let ((low, row), (high, column)) = (a.min(b), a.max(b));
        let (_, cells) = self.problem.edge(self.problem.pairs.get([low, high]).expect("they are neighbours"));
        cells[row * self.problem.variables[high].len() + column]
    }
}
