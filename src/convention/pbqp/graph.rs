//! A problem while it is being solved.
//!
//! Every step here moves cost around without changing what the best completion of any assignment
//! costs, and leaves no cell negative. So what has reached `floor` is a lower bound.

use std::ops::Range;

use smallvec::SmallVec;

use super::pairs::Pairs;
use super::problem::{Cost, Problem};
use crate::ir::List;

/// Wide enough that infinity can be a number above any sum of finite costs, and be added freely.
pub(super) type Weight = i128;

/// The weight of a cost of one. The rest is room for the fractions that `tighten` spreads.
pub(super) const UNIT: Weight = 256;
pub(super) const FORBIDDEN: Weight = 1 << 98;

fn weight(cost: Cost) -> Weight {
    cost.amount().map_or(FORBIDDEN, |amount| Weight::from(amount) * UNIT)
}

#[derive(Clone)]
struct Variable {
    /// Its weights, in `cells`.
    cells: Range<usize>,
    /// Removed edges stay here until the variable is next visited.
    edges: SmallVec<[u32; 8]>,
    degree: u32,
    is_removed: bool,
}

#[derive(Clone, Copy)]
struct Edge {
    /// The lower variable, whose options are the rows, and the higher.
    ends: [u32; 2],
    start: usize,
    is_removed: bool,
}

impl Edge {
    fn ends(self) -> [usize; 2] {
        self.ends.map(|end| end as usize)
    }
}

/// An edge as one of its ends sees it.
#[derive(Clone, Copy)]
struct Arc {
    other: usize,
    other_options: usize,
    start: usize,
    own_stride: usize,
    other_stride: usize,
}

impl Arc {
    fn cell(self, own: usize, other: usize) -> usize {
        self.start + own * self.own_stride + other * self.other_stride
    }
}

#[derive(Clone, Default)]
pub(super) struct Graph {
    pub floor: Weight,
    cells: Vec<Weight>,
    variables: Vec<Variable>,
    edges: Vec<Edge>,
    /// The latest edge of each pair, which may be removed.
    pairs: Pairs,
    /// The removed variables in order, each with its option if it was fixed.
    trail: Vec<(usize, Option<usize>)>,
    /// Variables that may have become reducible.
    pending: Vec<usize>,
}

impl Graph {
    pub fn of(problem: &Problem) -> Graph {
        let mut graph = Graph::default();
        let alone: usize = problem.variables.iter().map(List::len).sum();
        // Reductions add edges.
        graph.cells.reserve(alone + 2 * problem.cells.len());
        graph.variables.reserve(problem.variables.len());
        graph.edges.reserve(2 * problem.edges.len());
        for costs in &problem.variables {
            graph.add_variable(costs.iter().copied().map(weight));
        }
        for ([low, high], cells) in problem.edges() {
            let columns = graph.options(high);
            graph.add_edge([low, high], |_, row, column| weight(cells[row * columns + column]));
        }
        graph
    }

    fn add_variable(&mut self, weights: impl Iterator<Item = Weight>) {
        let start = self.cells.len();
        self.cells.extend(weights);
        self.pending.push(self.variables.len());
        let cells = start..self.cells.len();
        self.variables.push(Variable { cells, edges: SmallVec::new(), degree: 0, is_removed: false });
    }

    /// `ends` are in order. An edge that is only a sum of what its ends cost alone is dropped.
    fn add_edge(&mut self, ends: [usize; 2], matrix: impl Fn(&Graph, usize, usize) -> Weight) {
        let [rows, columns] = ends.map(|end| self.options(end));
        let edge = self.pairs.get(ends).filter(|&edge| !self.edges[edge].is_removed).unwrap_or_else(|| {
            self.pairs.set(ends, self.edges.len(), self.variables.len());
            self.edges.push(Edge { ends: ends.map(|end| end as u32), start: self.cells.len(), is_removed: false });
            self.cells.resize(self.cells.len() + rows * columns, 0);
            for end in ends {
                self.variables[end].edges.push(self.edges.len() as u32 - 1);
                self.variables[end].degree += 1;
            }
            self.edges.len() - 1
        });
        let start = self.edges[edge].start;
        for row in 0..rows {
            for column in 0..columns {
                self.cells[start + row * columns + column] += matrix(self, row, column);
            }
        }
        for end in ends {
            self.collect(end, self.arc(end, edge));
        }
        if self.cells[start..start + rows * columns].iter().all(|&cell| cell == 0) {
            self.remove_edge(edge);
        }
    }

    fn remove_edge(&mut self, edge: usize) {
        self.edges[edge].is_removed = true;
        for end in self.edges[edge].ends() {
            self.variables[end].degree -= 1;
            self.pending.push(end);
        }
    }

    pub fn len(&self) -> usize {
        self.variables.len()
    }

    /// A measure of the work of copying the graph or of passing over it.
    pub fn size(&self) -> u64 {
        self.cells.len() as u64
    }

    pub fn options(&self, variable: usize) -> usize {
        self.variables[variable].cells.len()
    }

    pub fn degree(&self, variable: usize) -> usize {
        self.variables[variable].degree as usize
    }

    pub fn is_removed(&self, variable: usize) -> bool {
        self.variables[variable].is_removed
    }

    fn weights(&self, variable: usize) -> &[Weight] {
        &self.cells[self.variables[variable].cells.clone()]
    }

    fn arc(&self, variable: usize, edge: usize) -> Arc {
        let ([low, high], start) = (self.edges[edge].ends(), self.edges[edge].start);
        let columns = self.options(high);
        if variable == low {
            Arc { other: high, other_options: columns, start, own_stride: columns, other_stride: 1 }
        } else {
            Arc { other: low, other_options: self.options(low), start, own_stride: 1, other_stride: columns }
        }
    }

    fn edges_of(&self, variable: usize) -> impl Iterator<Item = usize> + '_ {
        self.variables[variable].edges.iter().map(|&edge| edge as usize)
    }

    fn arcs(&self, variable: usize) -> impl Iterator<Item = Arc> + '_ {
        let live = self.edges_of(variable).filter(|&edge| !self.edges[edge].is_removed);
        live.map(move |edge| self.arc(variable, edge))
    }

    fn least(&self, arc: Arc, option: usize) -> Weight {
        let mut least: Weight = Weight::MAX;
        for other in 0..arc.other_options {
            least = least.min(self.cells[arc.cell(option, other)]);
            // No cell is negative.
            if least == 0 {
                break;
            }
        }
        least
    }

    /// Moves `amount` from an option of `variable` to the same option's cells of an edge.
    fn shift(&mut self, variable: usize, option: usize, arc: Arc, amount: Weight) {
        if amount != 0 {
            self.cells[self.variables[variable].cells.start + option] -= amount;
            (0..arc.other_options).for_each(|other| self.cells[arc.cell(option, other)] += amount);
        }
    }

    /// Takes from an edge all that each option of `variable` is sure to pay there.
    fn collect(&mut self, variable: usize, arc: Arc) {
        for option in 0..self.options(variable) {
            self.shift(variable, option, arc, -self.least(arc, option));
        }
    }

    /// What an option costs at least, with the edges that it takes part in.
    pub fn outlook(&self, variable: usize, option: usize) -> Weight {
        self.weights(variable)[option] + self.arcs(variable).map(|arc| self.least(arc, option)).sum::<Weight>()
    }

    /// One sweep of tree-reweighted message passing, which raises `floor`.
    pub fn tighten(&mut self, is_forward: bool) {
        let mut arcs = Vec::new();
        for step in 0..self.len() {
            let variable = if is_forward { step } else { self.len() - 1 - step };
            if self.is_removed(variable) {
                continue;
            }
            arcs.clear();
            arcs.extend(self.arcs(variable));
            arcs.iter().for_each(|&arc| self.collect(variable, arc));
            let least = self.weights(variable).iter().copied().min().unwrap_or(0);
            self.floor += least;
            arcs.retain(|arc| (arc.other > variable) == is_forward);
            let shares = arcs.len().max(self.degree(variable) - arcs.len()).max(1) as Weight;
            for (option, cell) in self.variables[variable].cells.clone().enumerate() {
                self.cells[cell] -= least;
                let share = self.cells[cell] / shares;
                arcs.iter().for_each(|&arc| self.shift(variable, option, arc, share));
            }
        }
    }

    /// Leaves the variable with just the edges that it had at this point, for `complete`.
    fn remove_variable(&mut self, variable: usize, option: Option<usize>) -> List<Arc> {
        let mut edges = std::mem::take(&mut self.variables[variable].edges);
        edges.retain(|edge| !self.edges[*edge as usize].is_removed);
        edges.iter().for_each(|&edge| self.remove_edge(edge as usize));
        let arcs = edges.iter().map(|&edge| self.arc(variable, edge as usize)).collect();
        self.variables[variable].edges = edges;
        self.variables[variable].is_removed = true;
        self.trail.push((variable, option));
        arcs
    }

    pub fn fix(&mut self, variable: usize, option: usize) {
        self.floor += self.weights(variable)[option];
        for arc in self.remove_variable(variable, Some(option)) {
            for (other, cell) in self.variables[arc.other].cells.clone().enumerate() {
                self.cells[cell] += self.cells[arc.cell(option, other)];
            }
        }
    }

    /// Removes the variables that have one option left or at most two neighbours, until none has.
    pub fn reduce(&mut self) {
        while let Some(variable) = self.pending.pop() {
            if self.is_removed(variable) {
                continue;
            }
            let mut allowed = (0..self.options(variable)).filter(|&option| self.weights(variable)[option] < FORBIDDEN);
            match (allowed.next(), allowed.next()) {
                (only, None) => self.fix(variable, only.unwrap_or(0)),
                _ if self.degree(variable) <= 2 => self.eliminate(variable),
                _ => {}
            }
        }
    }

    /// The best option of `variable`, and its weight, given an option for the far end of each arc.
    fn best_given(&self, variable: usize, given: &[(Arc, usize)]) -> (Weight, usize) {
        let total = |(option, &own): (usize, &Weight)| {
            (given.iter().fold(own, |sum, &(arc, other)| sum + self.cells[arc.cell(option, other)]), option)
        };
        self.weights(variable).iter().enumerate().map(total).min().unwrap_or_default()
    }

    fn eliminate(&mut self, variable: usize) {
        let mut arcs = self.remove_variable(variable, None);
        arcs.sort_by_key(|arc| arc.other);
        match arcs[..] {
            [arc] => {
                for (other, cell) in self.variables[arc.other].cells.clone().enumerate() {
                    self.cells[cell] += self.best_given(variable, &[(arc, other)]).0;
                }
            }
            [low, high] => self.add_edge([low.other, high.other], |graph, row, column| {
                graph.best_given(variable, &[(low, row), (high, column)]).0
            }),
            _ => self.floor += self.best_given(variable, &[]).0,
        }
    }

    /// Fills in the options of the removed variables, given those of the others.
    pub fn complete(&self, options: &mut [usize]) {
        for &(variable, fixed) in self.trail.iter().rev() {
            options[variable] = fixed.unwrap_or_else(|| {
                let arcs = self.edges_of(variable).map(|edge| self.arc(variable, edge));
                self.best_given(variable, &arcs.map(|arc| (arc, options[arc.other])).collect::<List<_>>()).1
            });
        }
    }

    /// The connected parts of what is left, each with the numbers that its variables have here.
    pub fn components(&self) -> Vec<(Vec<usize>, Graph)> {
        let (mut is_seen, mut number) = (vec![false; self.len()], vec![0; self.len()]);
        let mut components = Vec::new();
        for first in (0..self.len()).filter(|&variable| !self.is_removed(variable)) {
            if std::mem::replace(&mut is_seen[first], true) {
                continue;
            }
            let (mut members, mut next) = (vec![first], 0);
            while let Some(&member) = members.get(next) {
                let neighbours = self.arcs(member).map(|arc| arc.other);
                members.extend(neighbours.filter(|&other| !std::mem::replace(&mut is_seen[other], true)));
                next += 1;
            }
            members.sort_unstable();
            let mut part = Graph::default();
            for &member in &members {
                number[member] = part.len();
                part.add_variable(self.weights(member).iter().copied());
            }
            for &member in &members {
                for arc in self.arcs(member).filter(|arc| arc.other > member) {
                    let ends = [number[member], number[arc.other]];
                    part.add_edge(ends, |_, row, column| self.cells[arc.cell(row, column)]);
                }
            }
            part.pending.clear();
            components.push((members, part));
        }
        components
    }
}
