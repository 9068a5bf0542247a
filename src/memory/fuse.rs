//! Lets the readers of a fill, broadcast or transpose read its source, so that its result is never stored.

use super::policy::Policy;
use crate::analysis::buffers::{BaseId, Buffers};
use crate::dialect::linalg::movement::Movement;
use crate::dialect::{Role, View};
use crate::ir::{AffineExpr, AffineMap, List, Map, MlirVersion, Module, Op, OrderedMap, Point, Type, Use, Value};

/// How many views may lie between a transpose and a reader.
const VIEW_DEPTH: usize = 8;

/// Returns whether anything changed. The analysis is then out of date.
pub(super) fn fuse_broadcasts(module: &mut Module, buffers: &mut Buffers, policy: Policy) -> bool {
    fuse_all(module, buffers, policy, |movement| !movement.is_transpose())
}

/// Transposes too. It waits until the signatures are chosen, since an adapter may undo a transpose altogether.
pub(super) fn fuse_movements(module: &mut Module, buffers: &mut Buffers, policy: Policy) -> bool {
    fuse_all(module, buffers, policy, |_| true)
}

fn fuse_all(module: &mut Module, buffers: &mut Buffers, policy: Policy, is_wanted: fn(&Movement) -> bool) -> bool {
    let mut changed: bool = false;
    for index in 0..buffers.timeline.ops.len() {
        let op: Op = buffers.timeline.ops[index];
        if let Some(movement) = module.as_movement(op).filter(is_wanted) {
            changed |= fuse(module, buffers, policy, op, &movement).is_some();
        }
    }
    changed
}

fn fuse(module: &mut Module, buffers: &mut Buffers, policy: Policy, op: Op, movement: &Movement) -> Option<()> {
    let target: BaseId = buffers.whole_base(movement.target)?;
    let readers: List<Use> = readers(module, buffers, op, target)?;
    let source: Option<BaseId> = buffers.base_of(movement.source);
    if module.is_memref(movement.source) {
        let (source, timeline) = (source?, &buffers.timeline);
        let ends = readers.iter().map(|at| timeline.repeats_within(module, at.op, module.block_of(op)).end);
        if buffers.family(source).is_pinned || buffers.may_change(module, source, timeline.of(op).start..=ends.max()?) {
            return None;
        }
    }
    if !pays(module, buffers, policy, op, movement, &readers) {
        return None;
    }
    // MLIR 15 spells the layout of a transposed view in a way of its own.
    let operands: List<Value> = if movement.is_transpose() && module.version > MlirVersion::V15 {
        make_views(module, buffers, op, movement, &readers)?
    } else {
        reindex(module, movement, &readers)?;
        module.expose_source(op, movement.source);
        List::from_elem(movement.source, readers.len())
    };
    for (at, operand) in readers.into_iter().zip(operands) {
        buffers.untouch(target, at);
        module.set_operand(at, operand);
        source.into_iter().for_each(|source| buffers.touch(source, at));
    }
    buffers.forget(module, op);
    module.erase(op);
    Some(())
}

/// All uses that see what `op` writes to the base, if there are some and they only read it.
fn readers(module: &Module, buffers: &Buffers, op: Op, base: BaseId) -> Option<List<Use>> {
    if !buffers.is_ours(base) || buffers.group(base).is_tangled {
        return None;
    }
    let (timeline, block) = (&buffers.timeline, module.block_of(op));
    let mut readers: List<Use> = List::new();
    for touch in buffers.touches(base, timeline.of(op).end + 1..=timeline.of(timeline.function).end) {
        let (at, access) = (touch.at()?, buffers.access(module, touch));
        module.ancestor_in(block, at.op)?;
        if access.writes {
            let during = timeline.of(at.op);
            let is_in_step = |read: Use| {
                read == at
                    || (read.op == at.op
                        && read.index < at.index
                        && module.used(read) == module.used(at)
                        && module.is_elementwise(at.op, read.index(), at.index()))
            };
            let replaces: bool = access.overwrites
                && module.block_of(at.op) == block
                && buffers.whole_base(module.used(at)).is_some()
                && buffers.every_touch(base, during.start..=during.end, |touch| touch.at().is_some_and(is_in_step));
            return (replaces && !readers.is_empty()).then_some(readers);
        }
        if !matches!(module.role(at.op), Role::Dim | Role::Rank) {
            readers.push(at);
        }
    }
    // A touch further up may come round again.
    let is_last: bool = module.defining_block(buffers.base(base).value) == block
        || buffers.all_touches(base).next().is_some_and(|first| first.op == op);
    (is_last && !readers.is_empty()).then_some(readers)
}

/// Whether the buffer and the pass over it cost more than strided reads and a source that lives longer.
fn pays(module: &Module, buffers: &Buffers, policy: Policy, op: Op, movement: &Movement, readers: &[Use]) -> bool {
    let (Policy { model, frequencies, .. }, Movement { source, target, .. }) = (policy, movement);
    let (bytes, ty) = (frequencies.bytes(module, *target), module.type_of(*target));
    let runs = |op: Op| frequencies.of(module, buffers.timeline.function, op);
    let read = |at: &Use| {
        let buffer: Type = module.type_of(module.used(*at));
        let is_whole: bool = matches!(module.role(at.op), Role::Structured(_));
        let element: f64 = module.element_bytes(module.element_type(buffer)).unwrap_or(0) as f64;
        runs(at.op) * if is_whole { frequencies.bytes(module, module.used(*at)) } else { element }
    };
    let strided: f64 = if is_strided(module, movement) { readers.iter().map(read).sum() } else { 0.0 };
    let held = buffers.base_of(*source).map(|base| buffers.base(base)).filter(|base| base.origin.fresh);
    let idle: f64 = held.map_or(0.0, |base| frequencies.bytes(module, base.value)) - bytes;
    let saved: f64 = model.allocating(module, ty, bytes) + model.moving(module, movement, bytes);
    runs(op) * saved >= model.strided_byte * strided + model.idle_byte * idle
}

/// Whether a step along the target's innermost axis is one along an outer axis of the source.
fn is_strided(module: &Module, movement: &Movement) -> bool {
    let innermost = |buffer: Value| module.shape(module.type_of(buffer))?.iter().rposition(|&size| size != 1);
    innermost(movement.target)
        .zip(innermost(movement.source))
        .is_some_and(|(to, from)| movement.map.results[..from].contains(&AffineExpr::Dim(to as u32)))
}

/// Composes the readers' indexing maps with the movement's. It changes all of them or none.
fn reindex(module: &mut Module, movement: &Movement, readers: &[Use]) -> Option<()> {
    let mut indexings: OrderedMap<Op, Vec<AffineMap>> = OrderedMap::default();
    for &at in readers {
        if module.strip_casts(module.used(at)) != module.strip_casts(movement.target) {
            return None;
        }
        if !indexings.contains_key(&at.op) {
            indexings.insert(at.op, module.indexing(at.op)?);
        }
        let map: &mut AffineMap = &mut indexings[&at.op][at.index()];
        *map = movement.through(map);
    }
    // A loop takes its trip count from an operand that it indexes.
    let has_bounds = |maps: &Vec<AffineMap>| {
        (0..maps[0].dims).all(|dim| maps.iter().any(|map| map.results.contains(&AffineExpr::Dim(dim))))
    };
    indexings
        .values()
        .all(has_bounds)
        .then(|| indexings.into_iter().for_each(|(op, maps)| module.set_indexing(op, maps)))
}

/// Per reader, a view of the transpose's source that has the elements of its operand. It makes all of them or none.
fn make_views(
    module: &mut Module,
    buffers: &Buffers,
    op: Op,
    transpose: &Movement,
    readers: &[Use],
) -> Option<List<Value>> {
    let whole: Type = module.transposed_type(transpose)?;
    let mut types: OrderedMap<Value, Type> = OrderedMap::default();
    for &at in readers {
        // A strided `memref.copy` is a call of a runtime library, and slower than the transpose.
        if !module.accepts_any_layout(at) || module.role(at.op) == Role::Copy {
            return None;
        }
        retyped(module, transpose.target, whole, module.used(at), &mut types, 0)?;
    }
    let root: Value = module.before(op).transposed(transpose, whole);
    let mut views: Map<Value, Value> = Map::default();
    for (&old, &ty) in &types {
        let view: Op = module.definer(old);
        let mut operands: List<Value> = List::from_slice(module.operands(view));
        operands[0] = views.get(&operands[0]).copied().unwrap_or(root);
        let twin: Op = module.clone_op(view, &operands);
        let is_early: bool = buffers.timeline.start(view) < buffers.timeline.start(op);
        module.place(twin, Point::Before(if is_early { op } else { view }));
        module.set_type(module.result(twin, 0), ty);
        module.set_value_name(module.result(twin, 0), module.value_name(old));
        views.insert(old, module.result(twin, 0));
    }
    Some(readers.iter().map(|&at| views.get(&module.used(at)).copied().unwrap_or(root)).collect())
}

/// The type of `value` if `target`, of which it is a view, had the type `whole`. `types` gets the views in between.
fn retyped(
    module: &mut Module,
    target: Value,
    whole: Type,
    value: Value,
    types: &mut OrderedMap<Value, Type>,
    depth: usize,
) -> Option<Type> {
    if module.strip_casts(value) == module.strip_casts(target) {
        return (module.shape(module.type_of(value)) == module.shape(whole)).then_some(whole);
    }
    let is_plain = |&op: &Op| matches!(module.role(op), Role::View(View::Subview | View::Collapse | View::Expand));
    let view: Op = module.defining_op(value).filter(is_plain).filter(|_| depth < VIEW_DEPTH)?;
    let source: Type = retyped(module, target, whole, module.operand(view, 0), types, depth + 1)?;
    let ty: Type = module.view_type(view, source)?;
    types.insert(value, ty);
    Some(ty)
}
