//! Moving definitions, so that one buffer can take the place of another.

use super::retype;
use crate::analysis::buffers::Buffers;
use crate::dialect::{Role, View};
use crate::ir::{List, Module, Op, Point, Use, Value};

/// How many ops may move to make one value available.
const MOTION_LIMIT: usize = 32;

/// The ops that must move, in order, for `values` to be usable before `anchor`; None if one cannot.
pub(crate) fn prerequisites(module: &Module, buffers: &Buffers, values: &[Value], anchor: Op) -> Option<Vec<Op>> {
    let mut moved = Vec::new();
    values.iter().try_for_each(|&value| collect(module, buffers, value, anchor, &mut moved, 0))?;
    Some(moved)
}

fn collect(
    module: &Module,
    buffers: &Buffers,
    value: Value,
    anchor: Op,
    moved: &mut Vec<Op>,
    depth: usize,
) -> Option<()> {
    let timeline = &buffers.timeline;
    if timeline.is_visible(module, value, anchor) {
        return Some(());
    }
    let op = module.defining_op(value).filter(|_| moved.len() + depth < MOTION_LIMIT)?;
    if moved.contains(&op) {
        return Some(());
    }
    // An op of the anchor's own block runs anyway, so it need not be safe to speculate.
    let is_inevitable = module.block_of(op) == module.block_of(anchor);
    let is_storage = matches!(
        module.role(op),
        Role::Alloc | Role::View(View::Cast | View::Subview | View::Collapse | View::Expand | View::Reinterpret)
    );
    // A load with indices may be in bounds only after what precedes it.
    let is_steady_load = || {
        let (base, start) = (module.as_load(op).and_then(|buffer| buffers.base_of(buffer)), timeline.start(op));
        module.operands(op).len() == 1
            && base.zip(start).is_some_and(|(base, start)| {
                !buffers.family(base).is_pinned && !buffers.may_change(module, base, timeline.of(anchor).start..=start)
            })
    };
    let is_later = timeline.start(op).is_none_or(|start| start > timeline.of(anchor).start);
    let dominates = module.ancestor_in(module.block_of(anchor), op).is_some();
    if !(is_later && dominates && (module.is_speculatable(op) || (is_inevitable && (is_storage || is_steady_load())))) {
        return None;
    }
    module.operands(op).iter().try_for_each(|&operand| collect(module, buffers, operand, anchor, moved, depth + 1))?;
    moved.push(op);
    Some(())
}

/// Moves `ops` before `anchor`, and tells the analysis.
pub(crate) fn move_before(module: &mut Module, buffers: &mut Buffers, ops: &[Op], anchor: Op) {
    for &op in ops {
        let is_user = !matches!(module.role(op), Role::View(_));
        if is_user && buffers.timeline.start(op).is_some() {
            buffers.forget(module, op);
        }
        module.place(op, Point::Before(anchor));
        buffers.timeline.moved_before(op, anchor);
        for (index, &operand) in module.operands(op).iter().enumerate().filter(|_| is_user) {
            if let Some(base) = buffers.base_of(operand) {
                buffers.touch(base, Use::new(op, index));
            }
        }
    }
}

/// Moves the views of `buffer` that stand before `anchor`, its first user, up against it.
pub(crate) fn sink_views(module: &mut Module, buffers: &mut Buffers, buffer: Value, anchor: Op) {
    let limit = buffers.timeline.of(anchor).start;
    let (mut early, mut pending) = (Vec::new(), List::from_elem(buffer, 1));
    while let Some(value) = pending.pop() {
        for at in module.uses(value) {
            if at.index == 0
                && matches!(module.role(at.op), Role::View(_))
                && buffers.timeline.start(at.op).is_some_and(|start| start < limit)
            {
                early.push(at.op);
                pending.push(module.result(at.op, 0));
            }
        }
    }
    // One in an earlier op's region has no user, and may name values that are not visible here.
    for &view in early.iter().rev() {
        if module.uses(module.result(view, 0)).is_empty() {
            module.erase(view);
        }
    }
    early.retain(|&view| !module.is_erased(view));
    move_before(module, buffers, &early, anchor);
}

/// Replaces the result of an allocation by `new`, which is visible before its first user `anchor`.
pub(crate) fn replace_alloc(module: &mut Module, buffers: &mut Buffers, old: Value, new: Value, anchor: Op) {
    sink_views(module, buffers, old, anchor);
    retype::replace(module, old, new);
    if let Some(alloc) = module.defining_op(old) {
        pass_on_alignment(module, alloc, new);
        module.erase(alloc);
    }
}

/// Makes the allocation that starts where `buffer` does as aligned as `replaced`.
fn pass_on_alignment(module: &mut Module, replaced: Op, buffer: Value) -> Option<()> {
    let starts_alike = |op: Op| matches!(module.role(op), Role::View(view) if view != View::Subview);
    let outer = |&op: &Op| module.defining_op(module.operands(op).first().copied().filter(|_| starts_alike(op))?);
    let host: Op = std::iter::successors(module.defining_op(buffer), outer).last()?;
    let needed: i64 = module.int_attr(replaced, "alignment")?;
    let is_short: bool = module.role(host) == Role::Alloc && module.int_attr(host, "alignment") < Some(needed);
    is_short.then(|| module.set_int_attr(host, "alignment", needed))
}
