//! `--copy-op`: which op the copies that bufsat adds are written as.

use cranelift_entity::EntityRef;

use crate::dialect::Role;
use crate::ir::Module;

/// The op that copies one buffer to another.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum CopyOp {
    /// `memref.copy`.
    #[default]
    Memref,
    /// `linalg.copy`. It takes no unranked memref, so such copies stay `memref.copy`.
    Linalg,
}

impl CopyOp {
    /// Respells the copies that were made after the module's first `parsed` ops.
    pub(crate) fn apply(self, module: &mut Module, parsed: usize) {
        if self == CopyOp::Memref {
            return;
        }
        for op in module.nested_ops(module.root()) {
            let is_ranked = |index: usize| module.shape(module.type_of(module.operand(op, index))).is_some();
            if op.index() >= parsed && module.role(op) == Role::Copy && is_ranked(0) && is_ranked(1) {
                module.rename_op(op, "linalg.copy");
                module.set_segments(op, &[1, 1]);
            }
        }
    }
}
