//! Deletes buffers that are never read, with the ops that only write them.

use crate::analysis::buffers::{BaseId, Buffers, Kind};
use crate::dialect::Role;
use crate::ir::{Module, Op, Use};

/// Returns whether anything changed.
pub(crate) fn delete_unread(module: &mut Module, buffers: &mut Buffers) -> bool {
    let mut changed = false;
    // Last first, so that the buffers that only fed a deleted one go too.
    for base in buffers.ids().rev() {
        let group = buffers.group(base);
        let is_local =
            buffers.base(base).kind == Kind::Alloc && buffers.is_ours(base) && !group.flows && !group.is_tangled;
        if !is_local || !buffers.all_touches(base).all(|touch| only_writes(module, buffers, touch.op, base)) {
            continue;
        }
        let writers: Vec<Op> = buffers.all_touches(base).map(|touch| touch.op).collect();
        for writer in writers {
            if !module.is_erased(writer) {
                module.nested_ops(writer).into_iter().chain([writer]).for_each(|op| buffers.forget(module, op));
                module.erase(writer);
                changed = true;
            }
        }
    }
    changed
}

/// Whether the only effect of `op` is to write to the base.
fn only_writes(module: &Module, buffers: &Buffers, op: Op, base: BaseId) -> bool {
    let stays_inside = |(index, &operand): (usize, &_)| {
        let access = module.access(Use::new(op, index));
        !module.is_memref(operand) || (!access.escapes && (!access.writes || buffers.base_of(operand) == Some(base)))
    };
    matches!(module.role(op), Role::Copy | Role::Structured(_) | Role::Access { writes: 1.., .. })
        && module.results(op).is_empty()
        && module.operands(op).iter().enumerate().all(stays_inside)
        && module
            .nested_ops(op)
            .into_iter()
            .all(|inner| module.is_yield(inner) || (module.is_removable(inner) && module.role(inner) != Role::Alloc))
}
