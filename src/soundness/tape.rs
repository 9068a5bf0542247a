//! The decisions that make one probe. Any list of them makes a probe, so shrinking edits the list.

use fastrand::Rng;

pub(super) struct Tape {
    pub decisions: Vec<usize>,
    next: usize,
    /// Makes the decisions past the end. Without it they are zero, which is always the simplest.
    random: Option<Rng>,
}

impl Tape {
    pub fn random(seed: u64) -> Tape {
        Tape { decisions: Vec::new(), next: 0, random: Some(Rng::with_seed(seed)) }
    }

    pub fn replaying(decisions: Vec<usize>) -> Tape {
        Tape { decisions, next: 0, random: None }
    }

    /// The position of one of the weights.
    pub fn weighted(&mut self, weights: &[usize]) -> usize {
        if let Some(random) = &mut self.random {
            let (drawn, mut sum) = (random.usize(..weights.iter().sum::<usize>()), 0);
            let is_past = |weight: &usize| {
                sum += weight;
                sum > drawn
            };
            self.decisions.extend(weights.iter().position(is_past));
        }
        self.next += 1;
        self.decisions.get(self.next - 1).map_or(0, |decision| decision % weights.len())
    }

    pub fn below(&mut self, count: usize) -> usize {
        self.weighted(&vec![1; count])
    }

    pub fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())].clone()
    }

    pub fn one_in(&mut self, count: usize) -> bool {
        self.weighted(&[count - 1, 1]) == 1
    }

    /// True all but one time in `count`. False is still the simplest.
    pub fn all_but_one_in(&mut self, count: usize) -> bool {
        self.weighted(&[1, count - 1]) == 1
    }
}

/// Deletes and lowers decisions for as long as `improves` accepts the outcome.
pub(super) fn shrink(mut decisions: Vec<usize>, mut improves: impl FnMut(&[usize]) -> bool) {
    let mut is_changed = true;
    while std::mem::take(&mut is_changed) {
        let mut at = 0;
        while at < decisions.len() {
            let deletions = (at + 1..=decisions.len().min(at + 10)).rev().map(|end| (end, None));
            let lowerings =
                (0..decisions[at].min(2)).flat_map(|lower| [1, 2, 3, 4].map(|span| (at + span, Some(lower))));
            let edited = |(end, put): (usize, Option<usize>)| {
                [&decisions[..at], put.as_slice(), decisions.get(end..).unwrap_or_default()].concat()
            };
            match deletions.chain(lowerings).map(edited).find(|edited| improves(edited)) {
                Some(better) => (decisions, is_changed) = (better, true),
                None => at += 1,
            }
        }
    }
}
