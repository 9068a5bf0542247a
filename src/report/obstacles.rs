//! What closes each other signature to a function that has only one.

use std::collections::BTreeSet;

use serde::Serialize;

use crate::convention::Inspection;
use crate::convention::slot::{Key, Slot};
use crate::diagnostic::Result;
use crate::ir::{Map, Module, Op};
use crate::pipeline::{self, Options, Outcome, Step};

/// Why one slot of a function cannot have a choice.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Obstacle {
    /// As a pin names it, such as `result0`.
    pub slot: String,
    /// As a pin names it, such as `out-param`. None if no rule proposes anything for the slot.
    pub choice: Option<String>,
    /// What stands in the way.
    pub reason: String,
}

/// By function, in the order of its slots.
pub(super) fn obstacles(input: &Module, options: &Options) -> Result<Map<Op, Vec<Obstacle>>> {
    let (inspection, stop_after) = (Some(Inspection::default()), Some(Step::Choose));
    let mut module: Module = input.clone();
    let outcome: Outcome = pipeline::run(&mut module, &Options { inspection, stop_after, ..options.clone() })?;
    let mut keys: BTreeSet<Key> = outcome.rounds().iter().flat_map(|round| round.variables.keys().copied()).collect();
    keys.extend(outcome.inspection.iter().flat_map(|inspection| inspection.slots.keys()));
    // A buffer that no rule matches is no variable.
    for function in module.function_types().into_keys().filter(|function| !outcome.adapted.contains_key(function)) {
        let (params, results) = module.signature(function);
        let slots = params.iter().zip((0..).map(Slot::Param)).chain(results.iter().zip((0..).map(Slot::Result)));
        keys.extend(slots.filter(|&(&ty, _)| module.memref(ty).is_some()).map(|(_, slot)| (function, slot)));
    }
    let mut obstacles: Map<Op, Vec<Obstacle>> = Map::default();
    for key in keys {
        let obstacle = |(choice, reason)| Obstacle { slot: key.1.name(), choice, reason };
        obstacles.entry(key.0).or_default().extend(closed(&outcome, key).into_iter().map(obstacle));
    }
    Ok(obstacles)
}

/// The choices that the slot cannot have, each with the reason.
fn closed(outcome: &Outcome, key: Key) -> BTreeSet<(Option<String>, String)> {
    let mut closed: BTreeSet<(Option<String>, String)> = BTreeSet::new();
    let variable = outcome.rounds().into_iter().find_map(|round| round.variables.get(&key));
    if let Some(variable) = variable {
        let names: Vec<String> = variable.names();
        closed.extend(variable.barred.iter().map(|&option| (Some(names[option].clone()), "a pin rules it out".into())));
        closed.extend(variable.refused.iter().map(|(offer, why)| (Some(offer.instance.name()), why.clone())));
    }
    if let Some(reasoning) = outcome.inspection.as_ref().and_then(|inspection| inspection.slots.get(&key)) {
        closed.extend(reasoning.withheld.iter().map(|(choice, _, why)| (Some(choice.clone()), why.clone())));
        let why = "the parameter is read after the result is first written, or either may have an alias";
        closed.extend(reasoning.busy_params.iter().map(|param| (Some(format!("in-place.arg{param}")), why.into())));
    }
    if closed.is_empty() && variable.is_none_or(|variable| variable.choices.is_empty()) {
        closed.insert((None, "no rule offers anything else".into()));
    }
    closed
}
