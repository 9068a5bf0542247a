//! Gives buffers offsets in one arena, so that no two that are live together overlap. It knows nothing of the IR.
//!
//! Greedy placements come first, and then a search for less, under a budget of steps.

mod first_fit;
mod problem;
mod search;
mod skyline;
mod stack;
#[cfg(test)]
mod tests;

pub(crate) use problem::Request;
pub(crate) use stack::stack;

use problem::Problem;
use search::{Search, Verdict};

/// The budget of the search per buffer and unit of effort, and the most buffers that count towards it.
const STEPS_PER_BUFFER: u64 = 100_000;
const BUFFERS_COUNTED: u64 = 500;

/// The dead ends after which the search starts afresh. Now and then it goes on for longer.
const DEAD_ENDS: u64 = 200;

pub(crate) struct Plan {
    /// One per request.
    pub offsets: Vec<u64>,
    pub size: u64,
    /// No plan is smaller.
    pub lower_bound: u64,
}

/// An `effort` of 0 searches nothing. The sizes and alignments must add up to less than 2^63.
pub(crate) fn plan(requests: &[Request], effort: u32) -> Plan {
    // Every offset is a multiple of the least alignment, so padding to it loses nothing and tightens the bound.
    let grain: u64 = requests.iter().map(|request| request.alignment).min().unwrap_or(1);
    let padded = |&request: &Request| Request { size: request.size.next_multiple_of(grain), ..request };
    let problem = Problem::new(&requests.iter().filter(|request| request.size > 0).map(padded).collect::<Vec<_>>());
    let mut best = Plan { offsets: Vec::new(), size: u64::MAX, lower_bound: problem.most_live() };
    if !problem.items.is_empty() {
        place_greedily(&problem, &mut best);
        search(&problem, effort, &mut best);
    }
    let mut placed = best.offsets.into_iter();
    let offset = |request: &Request| (request.size > 0).then(|| placed.next()).flatten().unwrap_or(0);
    let offsets: Vec<u64> = requests.iter().map(offset).collect();
    let size: u64 = requests.iter().zip(&offsets).map(|(request, offset)| offset + request.size).max().unwrap_or(0);
    Plan { offsets, size, lower_bound: Problem::new(requests).most_live() }
}

impl Plan {
    fn improve(&mut self, problem: &Problem, offsets: Vec<u64>) {
        let size: u64 = problem.height(&offsets);
        if size < self.size {
            (self.offsets, self.size) = (offsets, size);
        }
    }

    fn is_optimal(&self) -> bool {
        self.size <= self.lower_bound
    }
}

fn place_greedily(problem: &Problem, best: &mut Plan) {
    let by_size: Vec<usize> = problem.ordered_by(|item| item.size);
    first_fit::place(problem, &by_size).into_iter().for_each(|offsets| best.improve(problem, offsets));
    let by_area: Vec<usize> = problem.ordered_by(|item| u128::from(item.width()) * u128::from(item.size));
    for order in [by_area, by_size, problem.ordered_by(|item| (item.width(), item.size))] {
        if !best.is_optimal() {
            best.improve(problem, skyline::place(problem, &order));
        }
    }
}

/// Aims in turn at the lower bound, and at some way from the best plan towards it.
fn search(problem: &Problem, effort: u32, best: &mut Plan) {
    let count: u64 = problem.items.len() as u64;
    let budget: u64 = u64::from(effort) * STEPS_PER_BUFFER * count.min(BUFFERS_COUNTED);
    // Placing one item looks at all the others.
    if best.is_optimal() || budget < count.saturating_mul(2 * count) {
        return;
    }
    let (mut search, mut least) = (Search::new(problem), best.lower_bound);
    for round in 2_u64.. {
        if least >= best.size || search.steps >= budget {
            break;
        }
        let gap: u64 = best.size - 1 - least;
        let capacity: u64 = if round % 2 == 0 { least } else { best.size - 1 - (gap >> (1 + round / 2 % 3)) };
        match search.run(capacity, DEAD_ENDS << ((round / 2).trailing_zeros() / 2), budget) {
            Verdict::Fits(offsets) => best.improve(problem, offsets),
            Verdict::Exhausted => least = capacity + 1,
            Verdict::Undecided => {}
        }
    }
}
