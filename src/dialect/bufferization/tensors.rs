//! The `bufferization` ops on buffers, where most of them disappear.

use crate::dialect::lowering::Lowering;
use crate::dialect::tensors::{Contents, Effect, Form};
use crate::ir::{Builder, List, MlirVersion, Module, Op, Use, Value};

pub(in crate::dialect) fn form(name: &str) -> Option<&'static Form> {
    Some(match name {
        "alloc_tensor" => &Form { contents: allocated_contents, lower: lower_alloc_tensor, ..Form::READER },
        "dealloc_tensor" => &Form {
            effect: |_, _| Effect::default(),
            lower: |to, op| to.module.rename_op(op, "memref.dealloc"),
            ..Form::READER
        },
        "materialize_in_destination" => &Form { effect: materialize_effect, lower: lower_materialize, ..Form::READER },
        "to_tensor" => &Form {
            contents: borrowed_contents,
            lower: |to, op| to.replace(op, to.module.operand(op, 0)),
            ..Form::READER
        },
        "to_buffer" => &Form { effect: to_buffer_effect, lower: lower_to_buffer, ..Form::READER },
        _ => return None,
    })
}

pub(in crate::dialect) fn is_materialization(module: &Module, op: Op) -> bool {
    module.op_name(op) == "bufferization.materialize_in_destination"
}

impl Builder<'_> {
    /// A tensor for the memref that `materialization` writes, which takes over its `restrict`.
    pub(in crate::dialect) fn borrow_destination(&mut self, materialization: Op) -> Option<Value> {
        let restrict = self.module.remove_attr(materialization, "restrict")?;
        let (source, target) = (self.module.operand(materialization, 0), self.module.operand(materialization, 1));
        let op = self.op("bufferization.to_tensor", &[target], &[self.module.type_of(source)]);
        self.module.set_attr(op, "restrict", restrict);
        self.module.set_attr(op, "writable", restrict);
        Some(self.module.result(op, 0))
    }
}

/// The operand whose contents an `alloc_tensor` starts with.
fn copied(module: &Module, op: Op) -> Option<Value> {
    module.segment(op, 1).first().copied()
}

fn allocated_contents(module: &Module, op: Op) -> Contents {
    if copied(module, op).is_some() { Contents::Computed } else { Contents::Undefined }
}

fn borrowed_contents(module: &Module, op: Op) -> Contents {
    let is_restrict = module.attr(op, "restrict").is_some();
    Contents::Borrowed {
        writable: is_restrict && module.attr(op, "writable").is_some(),
        // MLIR 15 has no way to promise it.
        unique: is_restrict || module.version == MlirVersion::V15,
    }
}

fn materialize_effect(_: &Module, at: Use) -> Effect {
    if at.index == 0 { Effect::read() } else { Effect { in_place_only: true, ..Effect::destination(0, false) } }
}

fn to_buffer_effect(module: &Module, at: Use) -> Effect {
    Effect { writes: module.attr(at.op, "read_only").is_none(), lends: true, ..Effect::read() }
}

fn lower_alloc_tensor(to: &mut Lowering, op: Op) {
    if let Some(source) = copied(to.module, op) {
        if to.module.uses(to.module.result(op, 0)).is_empty() {
            return to.module.erase(op);
        }
        let buffer = to.duplicate_as(op, source, to.module.type_of(to.module.result(op, 0)), true);
        return to.replace(op, buffer);
    }
    let sizes = List::from_slice(to.module.segment(op, 0));
    to.module.set_operands(op, &sizes);
    for name in ["memory_space", "bufferization.escape"] {
        to.module.remove_attr(op, name);
    }
    to.become_alloc(op);
}

fn lower_materialize(to: &mut Lowering, op: Op) {
    let (source, target) = (to.module.operand(op, 0), to.module.operand(op, 1));
    if source != target || to.mimics {
        to.copy(op, source, target);
    }
    to.replace(op, target);
}

fn lower_to_buffer(to: &mut Lowering, op: Op) {
    let buffer = to.convert(op, to.module.operand(op, 0), to.module.type_of(to.module.result(op, 0)));
    to.replace(op, buffer);
}
