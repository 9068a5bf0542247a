//! Packs the temporaries of static size into one arena per memory space, by lifetime.

use super::hoist::Carried;
use crate::analysis::buffers::{BaseId, Buffers, Kind};
use crate::analysis::timeline::Interval;
use crate::cost::{Arena, Part};
use crate::dialect::build::DEFAULT_ALIGNMENT;
use crate::dialect::{Role, notes};
use crate::ir::{
    Attr, AttrKind, Def, Layout, List, Map, MemRef, Module, Op, OrderedMap, Point, Region, Set, Shape, Value,
};
use crate::planner::{self, Plan, Request};

/// Larger buffers keep their own allocation, so that offsets cannot overflow.
const MAX_BYTES: u64 = 1 << 40;

/// A part of an arena.
struct Item {
    /// Allocations of which at most one is made, since they stand in different arms.
    buffers: List<Value>,
    bytes: u64,
    alignment: u64,
    lifetime: Interval,
}

/// Returns the arenas, if there are `at_least` so many buffers to pack.
pub(crate) fn pack(module: &mut Module, buffers: &Buffers, at_least: usize, effort: u32) -> Vec<Arena> {
    let items: Vec<Item> = items(module, buffers);
    let Some(entry) = module.entry_block(buffers.timeline.function, 0).filter(|_| items.len() >= at_least) else {
        return Vec::new();
    };
    let mut spaces: OrderedMap<Option<Attr>, Vec<Item>> = OrderedMap::default();
    for item in items {
        spaces.entry(module.memref_of(item.buffers[0]).and_then(|memref| memref.space)).or_default().push(item);
    }
    let (mut arenas, mut point) = (Vec::new(), Point::Start(entry));
    for (space, items) in spaces {
        let mut items: Vec<Item> = share_between_arms(module, buffers, items);
        items.sort_by_key(|item| item.lifetime.start);
        let request = |&Item { bytes, alignment, lifetime: Interval { start, end }, .. }: &Item| Request {
            start,
            end,
            size: bytes,
            alignment,
        };
        let Plan { offsets, size, lower_bound } = planner::plan(&items.iter().map(request).collect::<Vec<_>>(), effort);
        let mut parts: Vec<Part> = Vec::new();
        let (shape, element) = (Some(Shape::from_elem(size as i64, 1)), module.int_type(8));
        let ty = module.memref_type(MemRef { shape, element, layout: Layout::Identity, space });
        let arena: Value = module.at(point).alloc(ty, &[], DEFAULT_ALIGNMENT);
        module.name_value(arena, "workspace");
        module.set_attr_kind(module.definer(arena), notes::ARENA, AttrKind::Unit);
        for (item, offset) in items.iter().zip(offsets) {
            let (Interval { start, end }, bytes) = (item.lifetime, item.bytes);
            let is_largest = |&buffer: &Value| module.static_bytes(module.type_of(buffer)) == Some(bytes);
            let buffer: Value = item.buffers.iter().copied().find(is_largest).unwrap_or(item.buffers[0]);
            let callees = module.uses(buffer).iter().filter_map(|at| buffers.graph.callee(at.op));
            let callee: Option<Op> = callees.min().filter(|_| notes::is_arena(module, buffer));
            parts.push(Part { buffer, callee, offset, bytes, start, end });
            for &buffer in &item.buffers {
                let (alloc, ty) = (module.definer(buffer), module.type_of(buffer));
                let view: Value = module.before(alloc).view_bytes(arena, offset, ty);
                module.replace_uses(buffer, view);
                module.erase(alloc);
            }
        }
        point = Point::After(module.definer(arena));
        arenas.push(Arena { buffer: arena, bytes: size, lower_bound, parts });
    }
    arenas
}

/// What stays within an arm shares by its lifetime. Of what outlives the arms, the largest of each become one item,
/// then the second largest, and so on.
fn share_between_arms(module: &Module, buffers: &Buffers, items: Vec<Item>) -> Vec<Item> {
    type Leaving = Map<Op, OrderedMap<Region, Vec<Item>>>;
    let (timeline, mut leaving, mut settled) = (&buffers.timeline, Leaving::default(), Vec::new());
    let mut file = |leaving: &mut Leaving, item: Item, maker: Op| {
        let mut steps = timeline.outwards(module, maker).zip(timeline.outwards(module, maker).skip(1));
        match steps.find(|&(_, outer)| module.role(outer) == Role::Conditional) {
            Some((inner, outer)) if item.lifetime.end > timeline.of(outer).end => leaving
                .entry(outer)
                .or_default()
                .entry(module.region_of(module.block_of(inner)))
                .or_default()
                .push(item),
            _ => settled.push(item),
        }
    };
    for item in items {
        let alloc: Op = module.definer(item.buffers[0]);
        file(&mut leaving, item, alloc);
    }
    for &conditional in timeline.ops.iter().rev() {
        let mut shared: Vec<Item> = Vec::new();
        for mut arm in leaving.remove(&conditional).unwrap_or_default().into_values() {
            arm.sort_by_key(|item| std::cmp::Reverse(item.bytes));
            for (rank, item) in arm.into_iter().enumerate() {
                match shared.get_mut(rank) {
                    Some(rival) => rival.include(item),
                    None => shared.push(item),
                }
            }
        }
        shared.into_iter().for_each(|item| file(&mut leaving, item, conditional));
    }
    settled
}

impl Item {
    fn include(&mut self, other: Item) {
        self.buffers.extend(other.buffers);
        (self.bytes, self.alignment) = (self.bytes.max(other.bytes), self.alignment.max(other.alignment));
        self.lifetime.start = self.lifetime.start.min(other.lifetime.start);
        self.lifetime.end = self.lifetime.end.max(other.lifetime.end);
    }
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
        let fits: bool = alignment <= DEFAULT_ALIGNMENT;
        (fits && carried.reaches_entry(module, buffers, base, alloc)).then(|| Item {
            buffers: List::from_elem(buffer, 1),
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
