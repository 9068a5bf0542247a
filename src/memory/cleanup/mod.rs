//! Tidies a function after a stage has rewritten it: casts, views, joins and dead buffers.
//!
//! It keeps to buffers, to ops that the stage has made or edited, and to what dies with them, so that a diff
//! shows only the rewrite.

mod body;
mod casts;
mod dead;
mod folds;
mod merge;
mod redundant;
mod scalars;
mod sizes;

use body::Body;

use crate::dialect::Role;
use crate::ir::{Module, Op};

/// A fold can expose another. The limit keeps the time linear, and costs at most a missed fold.
const ROUND_LIMIT: usize = 4;

/// Cleans up every function. This is `-canonicalize` and `-cse`.
pub(crate) fn module(module: &mut Module) {
    for op in module.nested_ops(module.root()) {
        if module.role(op) == Role::Function && !module.is_erased(op) {
            function(module, op);
        }
    }
}

/// No call is created or erased, so call graphs and summaries stay valid.
pub(crate) fn function(module: &mut Module, function: Op) {
    let mut body = Body::of(module, function);
    for round in 0..=ROUND_LIMIT {
        casts::push_forward(module, &body);
        scalars::forward_stores(module, &body);
        sizes::measure_early(module, &body);
        if round == ROUND_LIMIT || !(redundant::fold_joins(module, &body) | folds::fold_ops(module, &body)) {
            break;
        }
        body = Body::of(module, function);
    }
    if module.op_capacity() != body.op_capacity || !body.joins.is_empty() {
        body = Body::of(module, function);
    }
    dead::sweep(module, &body);
}
