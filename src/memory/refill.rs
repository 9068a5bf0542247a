//! Makes data again from its source instead of moving it on: a copy of a fill or broadcast becomes another, and a
//! transpose that undoes one becomes a copy. Exporters share one tensor of zeros between all the ops that accumulate,
//! and each of those then needs a copy.

use crate::analysis::buffers::{BaseId, Buffers, Kind, Touch};
use crate::dialect::linalg::movement::Movement;
use crate::ir::{AffineMap, Module, Op, OrderedSet, Point, Set, Use, Value};

/// How many touches of a source are searched for its last write.
const SEARCH_LIMIT: usize = 64;

/// Returns whether anything changed. The analysis is then out of date.
pub(crate) fn refill(module: &mut Module, buffers: &Buffers) -> bool {
    let refills: Vec<(Op, Op, Movement)> =
        buffers.copies.iter().filter_map(|&copy| as_refill(module, buffers, copy)).collect();
    let round_trips: Vec<(Op, Value, Value)> =
        buffers.timeline.ops.iter().filter_map(|&op| as_round_trip(module, buffers, op)).collect();
    let replaced: Set<Use> = refills.iter().map(|&(copy, ..)| Use::new(copy, 0)).collect();
    let fills: OrderedSet<Op> = refills.iter().map(|&(_, fill, _)| fill).collect();
    fills.into_iter().for_each(|fill| _ = delay(module, buffers, fill, &replaced));
    let changed: bool = !refills.is_empty() || !round_trips.is_empty();
    for (copy, fill, movement) in refills {
        // The fill may stand below the copy by now.
        let source: Value = match module.defining_op(movement.source) {
            Some(constant) if module.parent_op(constant) == Some(fill) => {
                let twin: Op = module.clone_op(constant, &[]);
                module.place(twin, Point::Before(copy));
                module.set_value_name(module.result(twin, 0), module.value_name(movement.source));
                module.result(twin, 0)
            }
            _ => movement.source,
        };
        module.before(copy).movement(Movement { source, ..movement });
        module.erase(copy);
    }
    for (transpose, source, target) in round_trips {
        module.before(transpose).copy(source, target);
        module.erase(transpose);
    }
    changed
}

/// The copy, the fill or broadcast that it copies, and what can take its place.
fn as_refill(module: &Module, buffers: &Buffers, copy: Op) -> Option<(Op, Op, Movement)> {
    let (source, target) = module.as_copy(copy)?;
    let (fill, movement) = last_movement(module, buffers, copy, source, target)?;
    let shape: &[i64] = module.shape(module.type_of(target))?;
    let is_same = || {
        module.strip_casts(source) == module.strip_casts(movement.target)
            && module.shape(module.type_of(movement.target)) == Some(shape)
    };
    // A second transpose would be no cheaper than the copy.
    let fits: bool = movement.is_splat() || (!movement.map.is_permutation() && is_same());
    let map = AffineMap { dims: shape.len() as u32, ..movement.map };
    let is_alike: bool =
        module.element_type(module.type_of(source)) == module.element_type(module.type_of(movement.target));
    (fits && is_alike).then_some((copy, fill, Movement { source: movement.source, target, map }))
}

/// The op, and the source and target of the copy that it amounts to, if it undoes a transpose.
fn as_round_trip(module: &Module, buffers: &Buffers, op: Op) -> Option<(Op, Value, Value)> {
    let second: Movement = module.as_movement(op).filter(Movement::is_transpose)?;
    let (_, first) = last_movement(module, buffers, op, second.source, second.target)?;
    let is_undone: bool = module.strip_casts(first.target) == module.strip_casts(second.source)
        && first.through(&second.map) == AffineMap::identity(second.map.results.len());
    is_undone.then_some((op, first.source, second.target))
}

/// The movement that wrote all of the base of `read`, if `op`, which writes to `written`, could read its source instead.
fn last_movement(module: &Module, buffers: &Buffers, op: Op, read: Value, written: Value) -> Option<(Op, Movement)> {
    let base: BaseId = buffers.base_of(read).filter(|&base| !buffers.family(base).is_pinned)?;
    let (timeline, start) = (&buffers.timeline, buffers.timeline.of(op).start);
    let is_alone: bool = !buffers.group(base).is_tangled && !buffers.group(base).is_shared;
    let is_write = |touch: &Touch| buffers.access(module, *touch).writes;
    let mut earlier = buffers.touches(base, 0..=start - 1).rev().take(SEARCH_LIMIT);
    let writer: Op = earlier.find(is_write).filter(|_| is_alone)?.op;
    let movement: Movement = module.as_movement(writer).filter(|it| buffers.whole_base(it.target) == Some(base))?;
    module.ancestor_in(module.block_of(writer), op)?;
    let (during, end) = (timeline.of(writer), timeline.repeats_within(module, op, module.block_of(writer)).end);
    let is_steady = |source: BaseId| {
        !buffers.family(source).is_pinned
            && buffers.base_of(written).is_some_and(|target| buffers.group_id(target) != buffers.group_id(source))
            && !buffers.may_change(module, source, during.start..=end)
    };
    let holds: bool = !buffers.may_change(module, base, during.end + 1..=end)
        && (!module.is_memref(movement.source) || buffers.base_of(movement.source).is_some_and(is_steady));
    holds.then_some((writer, movement))
}

/// Moves the first fill of a new buffer up against its next user, so that the buffer is needed later.
fn delay(module: &mut Module, buffers: &Buffers, fill: Op, replaced: &Set<Use>) -> Option<()> {
    let Movement { source, target, .. } = module.as_movement(fill)?;
    let is_constant = |base: BaseId| {
        let (origin, group) = (&buffers.base(base).origin, buffers.group(base));
        !origin.globals.is_empty() && !origin.mutable && !group.is_tangled
    };
    if module.is_memref(source) && !buffers.base_of(source).is_some_and(is_constant) {
        return None;
    }
    let base: BaseId = buffers.base_of(target).filter(|&base| buffers.base(base).kind == Kind::Alloc)?;
    let mut touches = buffers.all_touches(base).filter(|touch| touch.at().is_none_or(|at| !replaced.contains(&at)));
    touches.next().filter(|first| first.op == fill)?;
    let user: Op = module.ancestor_in(module.block_of(fill), touches.next()?.op).filter(|&user| user != fill)?;
    module.place(fill, Point::Before(user));
    Some(())
}
