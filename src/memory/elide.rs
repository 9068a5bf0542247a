//! Removes a copy into a new buffer by using its source instead.

use super::{motion, retype};
use crate::analysis::buffers::{BaseId, Buffers, Cover, Kind};
use crate::ir::{Module, Op, Value};

/// Returns whether the copy is gone.
pub(crate) fn elide(module: &mut Module, buffers: &mut Buffers, copy: Op, source: Value, target: Value) -> bool {
    let (Some(from), Some((to, Cover::Same))) = (buffers.base_of(source), buffers.view(target)) else { return false };
    let fresh = buffers.base(to).value;
    let is_first_write = buffers.base(to).kind == Kind::Alloc
        && buffers.all_touches(to).next().is_some_and(|first| first.op == copy)
        && module.defining_block(fresh) == module.block_of(copy);
    let are_apart =
        buffers.group_id(from) != buffers.group_id(to) && buffers.is_ours(to) && !buffers.family(from).is_pinned;
    if !(is_first_write
        && are_apart
        && (dies(module, buffers, copy, source, to) || is_stable(module, buffers, copy, from, to)))
    {
        return false;
    }
    let (old, new) = (module.type_of(fresh), module.type_of(source));
    if module.shape(old) != module.shape(new)
        || space(module, fresh) != space(module, source)
        || !retype::can_replace(module, &buffers.context.reliance, fresh, new)
    {
        return false;
    }
    buffers.forget(module, copy);
    motion::replace_alloc(module, buffers, fresh, source, copy);
    module.erase(copy);
    buffers.absorb(to, from);
    true
}

pub(super) fn space(module: &Module, buffer: Value) -> Option<crate::ir::Attr> {
    module.memref_of(buffer)?.space
}

/// The source is not needed again, so the target's users may have it.
fn dies(module: &Module, buffers: &Buffers, copy: Op, source: Value, target: BaseId) -> bool {
    let Some(from) = buffers.base_of(source) else { return false };
    let can_be_handed_on = || {
        buffers.whole_base(source).is_some()
            && buffers.keeps_results_owned(from, target)
            && buffers.keeps_alignment(from, target)
    };
    buffers.is_ours(from)
        && !buffers.may_repeat_elements(module, source)
        && !buffers.is_live_after(module, from, copy)
        && (!buffers.group(target).flows || can_be_handed_on())
}

/// Neither buffer changes for as long as the target is in use.
fn is_stable(module: &Module, buffers: &Buffers, copy: Op, source: BaseId, target: BaseId) -> bool {
    let Some(lifetime) = buffers.lifetime(module, target).filter(|_| !buffers.group(target).flows) else {
        return false;
    };
    let after = buffers.timeline.of(copy).end + 1..=lifetime.end;
    !buffers.may_change(module, target, after.clone()) && !buffers.may_change(module, source, after)
}
