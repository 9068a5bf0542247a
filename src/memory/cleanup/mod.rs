//! Tidies a function after a stage has rewritten it: casts, views, joins and dead buffers.
//!
//! It keeps to buffers, to ops that the stage has made or edited, and to what dies with them, so that a diff
//! shows only the rewrite.

mod casts;
mod dead;
mod folds;
mod merge;
mod redundant;
mod scalars;
mod sizes;

use crate::analysis::joins::{Joins, joins_among};
use crate::dialect::Role;
use crate::ir::{Def, Module, Op, Value};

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

struct Body {
    /// The function, and then all that it holds but scalar bodies, in the order of the text.
    ops: Vec<Op>,
    joins: Joins,
    /// How many ops the module had, so that new ones are noticed.
    op_capacity: usize,
}

impl Body {
    fn of(module: &Module, function: Op) -> Body {
        let ops = module.ops_with_buffers(function);
        Body { joins: joins_among(module, &ops), ops, op_capacity: module.op_capacity() }
    }
}

/// Whether the value is the clean-up's business.
fn is_touched(module: &Module, value: Value) -> bool {
    module.is_memref(value)
        || module.is_orphaned(value)
        || match module.def(value) {
            Def::Result(op, _) => module.is_edited(op),
            Def::Argument(block, _) => module.are_args_edited(block),
        }
}
