//! The joins that may be retyped or removed, because all the ops around them are understood.

use crate::dialect::Role;
use crate::dialect::flow::Incoming;
use crate::ir::{List, Module, Op, OrderedMap, Use, Value};

/// Each join with the operands that it stands for, in the order of the text.
pub(crate) type Joins = OrderedMap<Value, List<Use>>;

pub(crate) fn joins_among(module: &Module, ops: &[Op]) -> Joins {
    let incoming = Incoming::among(module, ops);
    let has_joins = |op: Op| match module.role(op) {
        Role::Select => true,
        Role::Structured(_) | Role::Function => module.blocks_in(op).nth(1).is_some(),
        _ => !module.regions(op).is_empty(),
    };
    let owners = ops.iter().filter(|&&op| has_joins(op));
    let values = owners.flat_map(|&op| defined_by(module, op));
    values.filter_map(|value| Some((value, editable_sources(module, value, &incoming)?))).collect()
}

/// The arguments of the op's blocks, and its results.
pub(crate) fn defined_by(module: &Module, op: Op) -> impl Iterator<Item = Value> + '_ {
    module.blocks_in(op).flat_map(|block| module.args(block)).chain(module.results(op)).copied()
}

/// The sources of a join, unless a user's op owns or feeds it.
pub(crate) fn editable_sources(module: &Module, value: Value, incoming: &Incoming) -> Option<List<Use>> {
    let is_users = |op: Op| module.role(op) == Role::Described;
    let sources = module.flow_sources(value, incoming)?;
    (!module.defining_op(value).into_iter().chain(sources.iter().map(|at| at.op)).any(is_users)).then_some(sources)
}
