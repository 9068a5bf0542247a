//! Packs the temporaries of static size into one buffer of bytes, by lifetime.

use super::elide::space;
use super::hoist::Carried;
use crate::analysis::buffers::{BaseId, Buffers, Kind};
use crate::analysis::timeline::Interval;
use crate::dialect::build::DEFAULT_ALIGNMENT;
use crate::dialect::notes;
use crate::ir::{AttrKind, Def, Layout, Map, MemRef, Module, Point, Set, Shape, Value};

/// How many buffers are fitted around each other at one time. One that outlasts so many younger
/// ones gets bytes of its own, which keeps the time linear.
const NEIGHBOUR_LIMIT: usize = 512;

/// Larger buffers keep their own allocation, so that offsets cannot overflow.
const MAX_BYTES: u64 = 1 << 40;

struct Item {
    buffer: Value,
    bytes: u64,
    alignment: u64,
    lifetime: Interval,
}

/// Returns the workspace, if there was anything to pack.
pub(crate) fn pack(module: &mut Module, buffers: &Buffers, at_least: usize) -> Option<Value> {
    let mut items = items(module, buffers);
    let entry = module.entry_block(buffers.timeline.function, 0).filter(|_| items.len() >= at_least.max(1))?;
    items.sort_by_key(|item| item.lifetime.start);
    let offsets = offsets(&items);
    let size = items.iter().zip(&offsets).map(|(item, offset)| offset + item.bytes).max()?;
    let element = module.int_type(8);
    let ty = module.memref_type(MemRef {
        shape: Some(Shape::from_elem(i64::try_from(size).ok()?, 1)),
        element,
        layout: Layout::Identity,
        space: None,
    });
    let workspace = module.at(Point::Start(entry)).alloc(ty, &[], DEFAULT_ALIGNMENT);
    module.name_value(workspace, "workspace");
    module.set_attr_kind(module.definer(workspace), notes::ARENA, AttrKind::Unit);
    for (item, offset) in items.iter().zip(offsets) {
        let (alloc, ty) = (module.defining_op(item.buffer)?, module.type_of(item.buffer));
        let view = module.before(alloc).view_bytes(workspace, offset, ty);
        module.replace_uses(item.buffer, view);
        module.erase(alloc);
    }
    Some(workspace)
}

fn items(module: &Module, buffers: &Buffers) -> Vec<Item> {
    let carried = Carried::new(module, buffers);
    // Memory that moves from join to join is in use until the last of them dies.
    let mut ends: Map<BaseId, u32> = Map::default();
    for base in buffers.ids().skip(1) {
        let end = ends.entry(buffers.family_id(base)).or_default();
        *end = buffers.lifetime(module, base).map_or(*end, |lifetime| lifetime.end.max(*end));
    }
    let item = |base: BaseId| {
        let buffer = buffers.base(base).value;
        let (alloc, mut lifetime) = (module.defining_op(buffer)?, buffers.lifetime(module, base)?);
        let bytes = module.static_bytes(module.type_of(buffer)).filter(|&bytes| bytes <= MAX_BYTES)?;
        if buffers.group(base).flows {
            lifetime.end = if buffers.family(base).has_branch { u32::MAX } else { ends[&buffers.family_id(base)] };
        }
        let natural: u64 = module.element_bytes(module.element_type(module.type_of(buffer)))?.next_power_of_two();
        let alignment: u64 = natural.max(buffers.base(base).origin.alignment?);
        let fits: bool = space(module, buffer).is_none() && alignment <= DEFAULT_ALIGNMENT;
        (fits && carried.reaches_entry(module, buffers, base, alloc)).then_some(Item {
            buffer,
            bytes,
            alignment,
            lifetime,
        })
    };
    // Only addresses could tell an allocation from a view that meets it in a join, and a view's is shifted.
    let (mut items, mut mixed) = (Vec::new(), Set::default());
    for base in buffers.ids().filter(|&base| buffers.base(base).origin.fresh) {
        match Some(base).filter(|&base| buffers.base(base).kind == Kind::Alloc).and_then(item) {
            Some(item) => items.push((buffers.family_id(base), item)),
            None if allocates(module, buffers, base) => _ = mixed.insert(buffers.family_id(base)),
            None => {}
        }
    }
    items.into_iter().filter(|(family, _)| !mixed.contains(family)).map(|(_, item)| item).collect()
}

fn allocates(module: &Module, buffers: &Buffers, base: BaseId) -> bool {
    match (buffers.base(base).kind, module.def(buffers.base(base).value)) {
        (Kind::Alloc | Kind::CallResult, _) => true,
        (_, Def::Result(call, index)) => {
            buffers.callee(call).is_some_and(|summary| summary.results[index as usize].fresh)
        }
        _ => false,
    }
}

/// Largest first, each at the lowest offset where it meets none that lives at the same time.
/// `items` are in the order of their starts.
fn offsets(items: &[Item]) -> Vec<u64> {
    let mut neighbours: Vec<Vec<u32>> = vec![Vec::new(); items.len()];
    let (mut live, mut is_apart) = (Vec::<usize>::new(), vec![false; items.len()]);
    for (index, item) in items.iter().enumerate() {
        live.retain(|&other| items[other].lifetime.end >= item.lifetime.start);
        if live.len() == NEIGHBOUR_LIMIT {
            is_apart[live.remove(0)] = true;
        }
        for &other in &live {
            neighbours[index].push(other as u32);
            neighbours[other].push(index as u32);
        }
        live.push(index);
    }
    let mut order: Vec<usize> = (0..items.len()).collect();
    order.sort_by_key(|&index| (is_apart[index], std::cmp::Reverse(items[index].bytes)));
    let (mut offsets, mut top) = (vec![None; items.len()], 0);
    for index in order {
        let Item { bytes, alignment, .. } = items[index];
        let placed = neighbours[index].iter().filter_map(|&other| {
            offsets[other as usize].map(|start: u64| (start, start + items[other as usize].bytes))
        });
        let mut taken: Vec<(u64, u64)> = if is_apart[index] { vec![(0, top)] } else { placed.collect() };
        taken.sort_unstable();
        let offset = taken.into_iter().fold(0, |offset, (start, end)| {
            if offset + bytes <= start { offset } else { end.next_multiple_of(alignment).max(offset) }
        });
        offsets[index] = Some(offset);
        top = top.max(offset + bytes);
    }
    offsets.into_iter().flatten().collect()
}
