//! Allocates only the part of a buffer that is used.

use std::ops::Range;

use super::retype;
use crate::analysis::buffers::{BaseId, Buffers, Kind, Touch};
use crate::analysis::timeline::Time;
use crate::dialect::views::{Extent, Slice};
use crate::dialect::{Role, View};
use crate::ir::{DYNAMIC, Layout, List, MemRef, Module, Op, OrderedMap, Point, Shape, Type, Use, Value};

/// Returns whether anything changed. The analysis is then out of date.
pub(super) fn shrink(module: &mut Module, buffers: &Buffers) -> bool {
    let mut changed: bool = false;
    for base in buffers.ids().filter(|&base| buffers.base(base).kind == Kind::Alloc) {
        let (buffer, group) = (buffers.base(base).value, buffers.group(base));
        let is_local: bool = buffers.is_ours(base) && !group.flows && !group.is_tangled;
        if is_local && module.uses(buffer).iter().any(|at| is_subview(module, at.op) || is_element(module, *at)) {
            changed |=
                allocate_slices(module, buffers, base).or_else(|| allocate_box(module, buffers, buffer)).is_some();
        }
    }
    changed
}

fn is_subview(module: &Module, op: Op) -> bool {
    module.role(op) == Role::View(View::Subview)
}

/// Whether it is the buffer of a load or store, whose indices follow it.
fn is_element(module: &Module, at: Use) -> bool {
    module.as_load(at.op).is_some() || (module.as_store(at.op).is_some() && at.index == 1)
}

/// Gives each slice a buffer of its own, if none sees what another wrote. Reuse and hoisting then make them one.
fn allocate_slices(module: &mut Module, buffers: &Buffers, base: BaseId) -> Option<()> {
    let (buffer, timeline) = (buffers.base(base).value, &buffers.timeline);
    let alloc: Op = module.definer(buffer);
    if !module.uses(buffer).iter().all(|at| is_subview(module, at.op)) {
        return None;
    }
    let mut slices: OrderedMap<Value, Vec<Touch>> = OrderedMap::default();
    for touch in buffers.all_touches(base) {
        let mut views = std::iter::successors(Some(module.used(touch.at()?)), |&view| module.viewed(view));
        slices.entry(views.find(|&view| module.viewed(view) == Some(buffer))?).or_default().push(touch);
    }
    let mut free_from: Time = 0;
    for (&slice, touches) in &slices {
        let (view, first) = (module.definer(slice), touches[0]);
        let (block, ty) = (module.block_of(view), module.type_of(slice));
        let during = timeline.of(first.op);
        let is_overwritten: bool = buffers.access(module, first).overwrites
            && module.block_of(first.op) == block
            && module.strip_casts(module.used(first.at()?)) == slice
            && buffers.touches(base, during.start..=during.end).count() == 1;
        let is_once: bool = timeline.runs_once_within(module, view, module.block_of(alloc));
        let is_smaller: bool = match (module.element_count(ty), module.element_count(module.type_of(buffer))) {
            (Some(part), whole) => whole.is_none_or(|whole| part < whole),
            (None, whole) => whole.is_none() && is_once && slices.len() == 1 && module.stated_sizes(slice).is_some(),
        };
        if !(is_overwritten || (is_once && slices.len() == 1))
            || !is_smaller
            || first.time < free_from
            || timeline.barrier(module, view) != timeline.barrier(module, alloc)
            || buffers.may_repeat_elements(module, slice)
        {
            return None;
        }
        free_from = 1 + touches.iter().map(|touch| timeline.repeats_within(module, touch.op, block).end).max()?;
        let plain: Type = module.with_layout(ty, Layout::Identity);
        retype::can_replace(module, &buffers.context.reliance, slice, plain).then_some(())?;
    }
    for &slice in slices.keys() {
        let (view, ty) = (module.definer(slice), module.with_layout(module.type_of(slice), Layout::Identity));
        let sizes: List<Value> = module.stated_sizes(slice).iter().flatten().filter_map(|size| size.value()).collect();
        let own: Value = allocate_like(module, alloc, ty, &sizes, view);
        retype::replace(module, slice, own);
        module.erase(view);
    }
    (!slices.is_empty()).then_some(())
}

/// Cuts each axis down to the range of constant indices that is used.
fn allocate_box(module: &mut Module, buffers: &Buffers, buffer: Value) -> Option<()> {
    let (alloc, uses) = (module.definer(buffer), module.uses(buffer).to_vec());
    let (memref, sizes) = (module.memref_of(buffer)?.clone(), module.stated_sizes(buffer)?);
    let is_fill = |at: &Use| module.is_fill(at.op);
    let partial: Vec<Use> = uses.iter().copied().filter(|at| !is_fill(at)).collect();
    let parts: Vec<Slice> = partial.iter().map(|&at| part(module, buffers, at)).collect::<Option<_>>()?;
    let bounds = |(axis, &size): (usize, &i64)| {
        let ranges: Vec<Range<i64>> = parts.iter().map(|part| range(part, axis)).collect::<Option<_>>()?;
        let hull: Range<i64> = ranges.iter().cloned().reduce(|a, b| a.start.min(b.start)..a.end.max(b.end))?;
        let length: i64 = hull.end - hull.start;
        // Only a use that always runs shows how large a dynamic axis is.
        let is_shown = |(at, range): (&Use, &Range<i64>)| {
            length == 1 || (range.end >= length && module.block_of(at.op) == module.block_of(alloc))
        };
        let is_smaller: bool =
            if size == DYNAMIC { partial.iter().zip(&ranges).any(is_shown) } else { hull.end <= size && length < size };
        is_smaller.then_some(hull)
    };
    let bounds: Vec<Option<Range<i64>>> = memref.sizes().iter().enumerate().map(bounds).collect();
    bounds.iter().find(|bound| bound.is_some())?;
    let cut = |(bound, size): (&Option<Range<i64>>, Extent)| {
        bound.as_ref().map_or(size, |it| Extent::Static(it.end - it.start))
    };
    let sizes: List<Extent> = bounds.iter().zip(sizes).map(cut).collect();
    let shape: Shape = sizes.iter().map(|size| size.number()).collect();
    let ty: Type = module.memref_type(MemRef { shape: Some(shape.clone()), ..memref });
    let origin = |axis: usize| bounds[axis].as_ref().map(|bound| bound.start);
    let mut views: Vec<(Op, Slice, Shape)> = Vec::new();
    for view in uses.iter().map(|at| at.op) {
        if is_subview(module, view) {
            let (old, mut slice) = (module.result(view, 0), module.slice(view));
            for (axis, offset) in slice.offsets.iter_mut().enumerate() {
                let number: i64 = buffers.slices(module).resolved(*offset).number();
                *offset = origin(axis).map_or(*offset, |origin| Extent::Static(number - origin));
            }
            let kept: Shape = Shape::from_slice(module.shape(module.type_of(old))?);
            let new: Type =
                if is_whole(&slice, &kept, &sizes) { ty } else { module.subview_type(ty, &slice, &kept)? };
            retype::can_replace(module, &buffers.context.reliance, old, new).then_some(())?;
            views.push((view, slice, kept));
        }
    }
    let dynamic: List<Value> = sizes.iter().filter_map(|size| size.value()).collect();
    let small: Value = allocate_like(module, alloc, ty, &dynamic, alloc);
    for &at in &uses {
        for axis in (0..shape.len()).filter(|_| is_element(module, at)).collect::<List<usize>>() {
            let Some(origin) = origin(axis).filter(|&origin| origin > 0) else { continue };
            let index = Use::new(at.op, at.index() + 1 + axis);
            let number: i64 = buffers.slices(module).resolved(Extent::Dynamic(module.used(index))).number();
            let shifted: Value = module.before(at.op).index(number - origin);
            module.set_operand(index, shifted);
        }
    }
    for (view, slice, kept) in views {
        let part: Option<Value> =
            (!is_whole(&slice, &kept, &sizes)).then(|| module.before(view).subview(small, &slice, &kept)).flatten();
        retype::replace(module, module.result(view, 0), part.unwrap_or(small));
        module.erase(view);
    }
    module.replace_uses(buffer, small);
    module.erase(alloc);
    Some(())
}

/// The elements that a subview, load or store names, in numbers where they are known.
fn part(module: &Module, buffers: &Buffers, at: Use) -> Option<Slice> {
    let mut slice: Slice = if is_subview(module, at.op) {
        module.slice(at.op)
    } else {
        let indices: &[Value] = is_element(module, at).then(|| &module.operands(at.op)[at.index() + 1..])?;
        let ones: List<Extent> = List::from_elem(Extent::Static(1), indices.len());
        Slice {
            offsets: indices.iter().map(|&index| Extent::Dynamic(index)).collect(),
            sizes: ones.clone(),
            strides: ones,
        }
    };
    let extents = slice.offsets.iter_mut().chain(&mut slice.sizes).chain(&mut slice.strides);
    extents.for_each(|extent| *extent = buffers.slices(module).resolved(*extent));
    Some(slice)
}

fn range(slice: &Slice, axis: usize) -> Option<Range<i64>> {
    let [offset, size, stride] = [&slice.offsets, &slice.sizes, &slice.strides].map(|extents| extents[axis].number());
    (offset >= 0 && size > 0 && stride > 0).then_some(())?;
    Some(offset..(size - 1).checked_mul(stride)?.checked_add(offset)?.checked_add(1)?)
}

/// Whether a slice of the shape `kept` is all of a buffer of these sizes.
fn is_whole(slice: &Slice, kept: &[i64], sizes: &[Extent]) -> bool {
    kept.len() == sizes.len()
        && slice.sizes[..] == *sizes
        && slice.offsets.iter().all(|&offset| offset == Extent::Static(0))
        && slice.strides.iter().all(|&stride| stride == Extent::Static(1))
}

/// A buffer with the name and the attributes of `alloc`.
fn allocate_like(module: &mut Module, alloc: Op, ty: Type, sizes: &[Value], anchor: Op) -> Value {
    let twin: Op = module.clone_op(alloc, sizes);
    module.place(twin, Point::Before(anchor));
    module.set_segments(twin, &[sizes.len(), 0]);
    let buffer: Value = module.result(twin, 0);
    module.set_type(buffer, ty);
    module.set_value_name(buffer, module.value_name(module.result(alloc, 0)));
    buffer
}
