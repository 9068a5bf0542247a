//! What the module costs with each option that was not chosen: a rewrite with that option pinned.

use rayon::prelude::*;

use crate::analysis::call_graph::CallGraph;
use crate::convention::pin::{Pin, function_names};
use crate::convention::selection::Selection;
use crate::convention::slot::{Key, Round};
use crate::diagnostic::Result;
use crate::ir::{Map, Module, Op};
use crate::pinned::{Pinner, affordable_rewrites};
use crate::pipeline::{Options, Outcome};
use crate::threads::with_threads;

/// `explain` of a whole module should be quick, so it makes this many times fewer rewrites than `explore`.
const OVERVIEW_THRIFT: usize = 8;

pub(super) struct Loser {
    pub pin: Pin,
    pub cost: f64,
    /// The other slots of the input's functions that change with it, each with its new choice.
    pub changes: Vec<(Key, String)>,
}

/// By slot and option. In a large module, only the most promising ones are there.
pub(super) type Losers = Map<(Key, usize), Result<Loser>>;

pub(super) fn price(input: &Module, options: &Options, outcome: &Outcome, functions: &[Op]) -> Result<Losers> {
    let names = function_names(input, &CallGraph::new(input));
    let names: Map<Op, String> = names.into_iter().map(|(name, function)| (function, name)).collect();
    let asked: Map<Op, &String> = functions.iter().map(|function| (*function, &names[function])).collect();
    let mut wanted: Vec<(f64, (Key, usize), Pin)> = Vec::new();
    for selection in outcome.rounds() {
        for ((&key, variable), regrets) in selection.variables.iter().zip(selection.regrets()) {
            let Some(&name) = asked.get(&key.0).filter(|_| !outcome.conventions.is_moot(key)) else { continue };
            let is_open =
                |&(option, _): &(usize, String)| option != variable.chosen && !variable.barred.contains(&option);
            for (option, choice) in variable.names().into_iter().enumerate().filter(is_open) {
                let pin = Pin { function: name.clone(), choices: vec![(key.1, choice)], is_rest_plain: false };
                wanted.push((regrets[option], (key, option), pin));
            }
        }
    }
    // A wider layout costs little and gains nothing, so it would crowd out the real alternatives.
    let is_layout = |((_, slot), _): (Key, usize)| slot.round() == Round::Layouts;
    wanted.sort_by(|a, b| is_layout(a.1).cmp(&is_layout(b.1)).then(a.0.total_cmp(&b.0)));
    let is_for_one: bool = functions.len() == 1;
    wanted.truncate(affordable_rewrites(input, is_for_one) / if is_for_one { 1 } else { OVERVIEW_THRIFT });
    let pinner = Pinner::new(input, options)?;
    let loser = |(_, (key, option), pin): (f64, (Key, usize), Pin)| {
        let loser = pinner.rewrite(&pin).map(|(_, pinned)| {
            let rounds = outcome.rounds().into_iter().zip(pinned.rounds());
            let changes = rounds.flat_map(|(chosen, pinned)| differences(chosen, pinned));
            let changes = changes.filter(|(other, _)| *other != key && names.contains_key(&other.0)).collect();
            Loser { pin, cost: pinned.price.cost.round(), changes }
        });
        ((key, option), loser)
    };
    with_threads(|| wanted.into_par_iter().map(loser).collect())
}

fn differences<'a>(old: &'a Selection, new: &'a Selection) -> impl Iterator<Item = (Key, String)> + 'a {
    new.variables.iter().filter_map(|(key, variable)| {
        let (before, name) = (old.variables.get(key)?, variable.names().swap_remove(variable.chosen));
        (before.names()[before.chosen] != name).then_some((*key, name))
    })
}
