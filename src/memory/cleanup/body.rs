//! The ops of a function that clean-up looks at.

use crate::analysis::joins::{Joins, joins_among};
use crate::ir::{Def, Module, Op, Value};

pub(super) struct Body {
    /// The function, and then all that it holds but scalar bodies, in the order of the text.
    pub(super) ops: Vec<Op>,
    pub(super) joins: Joins,
    /// How many ops the module had, so that new ones are noticed.
    pub(super) op_capacity: usize,
}

impl Body {
    pub(super) fn of(module: &Module, function: Op) -> Body {
        let ops = module.ops_with_buffers(function);
        Body { joins: joins_among(module, &ops), ops, op_capacity: module.op_capacity() }
    }
}

/// Whether the value is the clean-up's business.
pub(super) fn is_touched(module: &Module, value: Value) -> bool {
    module.is_memref(value)
        || module.is_orphaned(value)
        || match module.def(value) {
            Def::Result(op, _) => module.is_edited(op),
            Def::Argument(block, _) => module.are_args_edited(block),
        }
}
