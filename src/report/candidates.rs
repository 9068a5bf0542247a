//! The pins that stand for a function's signatures, the most promising first.

use crate::convention::pin::Pin;
use crate::convention::slot::{Round, Slot};
use crate::ir::{Map, Op};
use crate::pipeline::Outcome;

/// Up to this many combinations of a function's choices, each one is a candidate.
const COMBINATIONS: usize = 64;

pub(super) struct Candidates {
    /// The pin that asks for what was chosen.
    pub chosen: Pin,
    pub others: Vec<Pin>,
    /// False if the others each change just one slot, or all of them to plain.
    pub is_exhaustive: bool,
}

/// A slot with more than one offer. The first is plain.
pub(super) struct OpenSlot {
    slot: Slot,
    names: Vec<String>,
    /// Infinite for an offer that a pin rules out.
    regrets: Vec<f64>,
    chosen: usize,
}

pub(super) fn open_slots(outcome: &Outcome) -> Map<Op, Vec<OpenSlot>> {
    let mut slots: Map<Op, Vec<OpenSlot>> = Map::default();
    for selection in outcome.rounds().into_iter().rev() {
        for ((&(function, slot), variable), regrets) in selection.variables.iter().zip(selection.regrets()) {
            if !variable.choices.is_empty() && !outcome.conventions.is_moot((function, slot)) {
                let open = OpenSlot { slot, names: variable.names(), regrets, chosen: variable.chosen };
                slots.entry(function).or_default().push(open);
            }
        }
    }
    slots
}

/// Workers and layouts are settled before the other slots exist, so they are changed one at a time.
pub(super) fn candidates(function: &str, open: &[OpenSlot]) -> Candidates {
    let (layouts, slots): (Vec<&OpenSlot>, Vec<&OpenSlot>) =
        open.iter().partition(|open| open.slot.round() != Round::Conventions);
    let combinations = slots.iter().fold(1, |count: usize, open| count.saturating_mul(open.names.len()));
    let is_exhaustive = combinations <= COMBINATIONS;
    let whole = |options: &[usize]| {
        let is_rest_plain = slots.is_empty() || options.iter().filter(|&&option| option == 0).count() > 1;
        let named = slots.iter().zip(options).filter(|(_, option)| **option != 0 || !is_rest_plain);
        let choices = named.map(|(open, &option)| (open.slot, open.names[option].clone())).collect();
        let pin = Pin { function: function.into(), choices, is_rest_plain };
        (slots.iter().zip(options).map(|(open, &option)| open.regrets[option]).sum::<f64>(), pin)
    };
    let chosen: Vec<usize> = slots.iter().map(|open| open.chosen).collect();
    let all = (0..if is_exhaustive { combinations } else { 1 }).map(|number| combination(number, &slots));
    let mut others: Vec<(f64, Pin)> = all.filter(|options| *options != chosen).map(|options| whole(&options)).collect();
    for open in slots.iter().filter(|_| !is_exhaustive).chain(&layouts) {
        for option in (0..open.names.len()).filter(|&option| option != open.chosen) {
            let choices = vec![(open.slot, open.names[option].clone())];
            others.push((open.regrets[option], Pin { function: function.into(), choices, is_rest_plain: false }));
        }
    }
    others.retain(|(regret, _)| regret.is_finite());
    // A wider layout costs little and gains nothing, so it would crowd out the real alternatives.
    let is_layout = |pin: &Pin| pin.choices.iter().any(|choice| choice.0.round() == Round::Layouts);
    others.sort_by(|a, b| is_layout(&a.1).cmp(&is_layout(&b.1)).then(a.0.total_cmp(&b.0)));
    Candidates { chosen: whole(&chosen).1, others: others.into_iter().map(|(_, pin)| pin).collect(), is_exhaustive }
}

/// An offer per slot: the digits of `number`.
fn combination(mut number: usize, slots: &[&OpenSlot]) -> Vec<usize> {
    let digit = |open: &&OpenSlot| {
        let digit = number % open.names.len();
        number /= open.names.len();
        digit
    };
    slots.iter().map(digit).collect()
}
