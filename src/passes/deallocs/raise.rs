//! Writes placed deallocations as `bufferization.dealloc`, the form that MLIR's later passes expect.

use cranelift_entity::EntityRef;

use super::op::Dealloc;
use crate::dialect::Role;
use crate::ir::{MlirVersion, Module, Op};

/// Respells the deallocations that were made after the module's first `earlier` ops.
pub(in crate::passes) fn raise(module: &mut Module, earlier: usize) {
    // That release has no such op.
    if module.version == MlirVersion::V15 {
        return;
    }
    let is_new = |op: Op| op.index() >= earlier;
    for free in module.nested_ops(module.root()) {
        if !is_new(free) || module.role(free) != Role::Dealloc {
            continue;
        }
        let is_alone = module.prev_op(free).is_none() && module.next_op(free) == module.last_op(module.block_of(free));
        let guard = module
            .parent_op(free)
            .filter(|&parent| is_alone && is_new(parent) && module.blocks_in(parent).count() == 1)
            .and_then(|parent| Some((parent, module.if_condition(parent)?)));
        let (replaced, condition) = guard.unwrap_or_else(|| (free, module.before(free).boolean(true)));
        Dealloc { owned: vec![(module.operand(free, 0), condition)], retained: Vec::new() }
            .build(&mut module.before(replaced));
        module.erase(replaced);
    }
}
