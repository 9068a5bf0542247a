//! Counts what a profile holds: the runs of ops, the entries of regions, and dynamic sizes.

use super::value::Val;
use crate::ir::{DYNAMIC, Map, Module, Observation, Observations, Op, Region, Type};

#[derive(Default)]
pub(super) struct Tally {
    runs: Map<Op, u64>,
    entries: Map<Region, u64>,
    /// By op and place in its `watched_types`: the elements that were seen in all, and in how many values.
    elements: Map<(Op, usize), (f64, u64)>,
}

/// Those of an op's results and then its operands, or of a function's parameters and then its results.
fn watched_types(module: &Module, op: Op) -> Vec<Type> {
    match module.op_name(op) {
        "func.func" => [module.signature(op).0, module.signature(op).1].concat(),
        _ => module.results(op).iter().chain(module.operands(op)).map(|&value| module.type_of(value)).collect(),
    }
}

fn dynamic_shape(module: &Module, ty: Type) -> Option<&[i64]> {
    module.shape(ty).filter(|shape| shape.contains(&DYNAMIC))
}

/// Whether the text leaves something open about the op that a run can tell.
pub(super) fn is_watched(module: &Module, op: Op) -> bool {
    module.op_name(op) == "func.call"
        || has_control_flow(module, op)
        || watched_types(module, op).into_iter().any(|ty| dynamic_shape(module, ty).is_some())
}

fn has_control_flow(module: &Module, op: Op) -> bool {
    !module.regions(op).is_empty() && matches!(module.op_name(op).split_once('.'), Some(("scf" | "affine", _)))
}

impl Tally {
    pub fn run(&mut self, op: Op) {
        *self.runs.entry(op).or_default() += 1;
    }

    pub fn enter(&mut self, region: Region) {
        *self.entries.entry(region).or_default() += 1;
    }

    /// The `values` have the op's `watched_types` from number `first` on.
    pub fn see<'v>(&mut self, op: Op, first: usize, values: impl IntoIterator<Item = &'v Val>) {
        for (place, array) in (first..).zip(values).filter_map(|(place, value)| Some((place, value.array()?))) {
            let (elements, seen) = self.elements.entry((op, place)).or_default();
            *elements += array.count() as f64;
            *seen += 1;
        }
    }

    pub fn observations(&self, module: &Module) -> Observations {
        let observation = |op: Op| {
            let runs: u64 = *self.runs.get(&op)?;
            let regions: &[Region] = if has_control_flow(module, op) { module.regions(op) } else { &[] };
            let entries = regions.iter().map(|region| self.entries.get(region).copied().unwrap_or(0)).collect();
            let size = |(place, ty): (usize, Type)| {
                let &(elements, seen) = self.elements.get(&(op, place))?;
                Some((dynamic_shape(module, ty)?.into(), elements / seen as f64))
            };
            let sizes = watched_types(module, op).into_iter().enumerate().filter_map(size).collect();
            Some((module.span(op).start, Observation { name: module.op_name(op).into(), runs, entries, sizes }))
        };
        // Ops that a custom form implies share its place, and the outermost stands for them.
        module.nested_ops(module.root()).into_iter().rev().filter_map(observation).collect()
    }
}
