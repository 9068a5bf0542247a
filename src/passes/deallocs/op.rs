//! The parts of a `bufferization.dealloc`.
//!
//! It frees each allocation that a buffer with a true condition lies in, once, unless a retained memref lies in it too.
//! It has a result for each retained memref, which says whether that spared an allocation.

use crate::ir::{Builder, List, Module, Op, Value};

const NAME: &str = "bufferization.dealloc";

#[derive(Default)]
pub(super) struct Dealloc {
    /// Each buffer with its condition.
    pub owned: Vec<(Value, Value)>,
    pub retained: Vec<Value>,
}

impl Dealloc {
    pub fn is(module: &Module, op: Op) -> bool {
        module.op_name(op) == NAME
    }

    /// Without the buffers whose condition is the constant false.
    pub fn of(module: &Module, op: Op) -> Dealloc {
        let owned = module.segment(op, 0).iter().copied().zip(module.segment(op, 1).iter().copied());
        Dealloc {
            owned: owned.filter(|&(_, condition)| module.constant_int(condition) != Some(0)).collect(),
            retained: module.segment(op, 2).to_vec(),
        }
    }

    pub fn build(&self, builder: &mut Builder) -> Op {
        let (buffers, conditions): (Vec<Value>, Vec<Value>) = self.owned.iter().copied().unzip();
        let results = List::from_elem(builder.module.int_type(1), self.retained.len());
        let op = builder.op(NAME, &[&buffers[..], &conditions, &self.retained].concat(), &results);
        builder.module.set_segments(op, &[buffers.len(), buffers.len(), self.retained.len()]);
        op
    }
}

/// Replaces the op by these flags, where None is false. The constants that only it used go with it.
pub(super) fn replace(module: &mut Module, op: Op, flags: &[Option<Value>]) {
    for (index, flag) in flags.iter().enumerate() {
        let result = module.result(op, index);
        if !module.uses(result).is_empty() {
            let flag = flag.unwrap_or_else(|| module.before(op).boolean(false));
            module.replace_uses(result, flag);
        }
    }
    let conditions = module.segment(op, 1).to_vec();
    module.erase(op);
    for condition in conditions {
        let is_idle = module.constant_int(condition).is_some() && module.uses(condition).is_empty();
        if let Some(constant) = module.defining_op(condition).filter(|&constant| is_idle && !module.is_erased(constant))
        {
            module.erase(constant);
        }
    }
}

/// Whether any of the flags holds. None if there are none.
pub(super) fn any(builder: &mut Builder, flags: impl IntoIterator<Item = Value>) -> Option<Value> {
    flags.into_iter().reduce(|left, right| if left == right { left } else { builder.arith("ori", left, right) })
}
