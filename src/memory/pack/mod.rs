//! Packs the temporaries into one arena per memory space, by lifetime.
//!
//! Where sizes are dynamic, the plan is made for the sizes that are expected, and only its order is kept: each offset is
//! computed on entry as the highest end of the buffers under it, which is right for all sizes.

mod items;
pub(crate) mod limits;
pub(crate) mod obstacle;
pub(super) mod size_function;
mod turns;

pub(super) use items::aligned_params;
use items::{Item, Member};
use obstacle::Obstacle;
use turns::Turns;

use super::policy::Policy;
use crate::analysis::bounds::{Bounds, Formulas, Polynomial, Side};
use crate::analysis::buffers::{Buffers, Kind};
use crate::analysis::timeline::Interval;
use crate::cost::{Arena, Part};
use crate::dialect::build::DEFAULT_ALIGNMENT;
use crate::dialect::notes;
use crate::dialect::views::{Extent, Slice};
use crate::edit::{Computer, detach_result, measure};
use crate::ir::{
    Attr, AttrKind, Block, Builder, DYNAMIC, Layout, List, Map, MemRef, Module, Op, OrderedMap, Point, RegionKind,
    Shape, Type, Value,
};
use crate::planner::{self, Plan, Request};

/// A size that is made of more atoms is rounded up to a simpler one, if calls in the module have to compute it.
const ATOM_LIMIT: usize = 64;

/// By block that allocates, the number of the slot whose turn it is.
type Counts = Map<(Block, Turns), Value>;

#[derive(Default)]
pub(super) struct Packed {
    pub arenas: Vec<Arena>,
    /// By arena, its bytes.
    pub sizes: Map<Value, Polynomial>,
    /// Whether an allocation of dynamic size is left.
    pub leaves_dynamic: bool,
}

/// The items of one memory space, and where they lie.
struct Placement {
    space: Option<Attr>,
    items: Vec<Item>,
    offsets: Vec<Polynomial>,
    bytes: Polynomial,
    /// For the sizes that are expected.
    plan: Plan,
}

/// Returns a copy in place of a buffer that a loop allocates again and again, so that the loop can use the arena.
/// Returns whether anything changed.
pub(super) fn detach_results(module: &mut Module, buffers: &Buffers, policy: Policy, bounds: &mut Bounds) -> bool {
    let is_in_question = |base| {
        buffers.family(base).is_returned && buffers.base(base).kind == Kind::Alloc && {
            let alloc: Op = module.definer(buffers.base(base).value);
            buffers.timeline.outwards(module, alloc).any(|op| module.region_kind(op) == RegionKind::Repeat)
        }
    };
    if !buffers.ids().any(is_in_question) {
        return false;
    }
    bounds.read(module, buffers, policy.frequencies);
    let results = items::results_of_loops(module, buffers, bounds);
    results.iter().for_each(|&index| detach_result(module, buffers.timeline.function, index));
    !results.is_empty()
}

/// A function that allocates its arenas itself gets none for a lone buffer, unless that saves allocations.
pub(super) fn pack(
    module: &mut Module,
    buffers: &Buffers,
    policy: Policy,
    bounds: &mut Bounds,
    is_supplied: bool,
) -> Packed {
    let function: Op = buffers.timeline.function;
    let allocs = || buffers.ids().filter(|&base| buffers.base(base).kind == Kind::Alloc);
    let has_pinned: bool = allocs().any(|base| buffers.family(base).is_pinned);
    let movable = has_pinned.then(|| Buffers::for_placement(module, buffers.graph, buffers.context, function));
    let has_dynamic: bool = allocs().any(|base| is_dynamic(module, buffers.base(base).value));
    let (strict, buffers) = (buffers, movable.as_ref().unwrap_or(buffers));
    has_dynamic.then(|| bounds.read(module, buffers, policy.frequencies));
    let (items, kept) = items::find(module, buffers, bounds);
    let is_recursive: bool = buffers.graph.is_recursive(function);
    let own: Obstacle = if is_recursive { Obstacle::Recursive } else { Obstacle::Unsupplied };
    if policy.forbids_allocation {
        kept.iter().for_each(|&(alloc, obstacle)| obstacle.note(module, alloc));
        items.iter().for_each(|item| own.note(module, module.definer(item.members[0].buffer)));
    }
    let leaves_dynamic: bool = kept.iter().any(|&(alloc, _)| !module.operands(alloc).is_empty());
    let mut packed = Packed { leaves_dynamic, ..Packed::default() };
    let pays: bool = match &items[..] {
        [] => false,
        [item] => is_supplied || is_stuck_in_loop(module, strict, &item.members[0]),
        _ => true,
    };
    let Some(entry) = module.entry_block(function, 0).filter(|_| pays) else { return packed };
    let trusts_limits: bool = items.iter().any(|item| is_dynamic(module, item.members[0].buffer));

    let mut spaces: OrderedMap<Option<Attr>, Vec<Item>> = OrderedMap::default();
    for item in items {
        spaces.entry(module.memref_of(item.members[0].buffer).and_then(|memref| memref.space)).or_default().push(item);
    }
    let (formulas, is_called) = (&mut bounds.formulas, !buffers.graph.call_sites(function).is_empty());
    let place = |(space, items)| {
        let items: Vec<Item> = items::share_between_arms(module, buffers, formulas, items);
        let mut placement: Placement = Placement::new(formulas, space, items, policy.effort);
        if is_supplied && is_called && formulas.atoms_of([&placement.bytes]).len() > ATOM_LIMIT {
            placement.bytes = formulas.coarse(&placement.bytes);
        }
        placement
    };
    let placements: Vec<Placement> = spaces.into_iter().map(place).collect();

    let mut builder: Builder = module.at(Point::Start(entry));
    if trusts_limits && !buffers.graph.is_internal(function) {
        limits::check(&mut builder, function);
    }
    let mut computer = Computer::new(&mut builder, formulas, placements.iter().flat_map(Placement::values), measure);
    let mut counts = Counts::default();
    for placement in &placements {
        let arena: Value = placement.allocate(&mut builder, &mut computer);
        policy.forbids_allocation.then(|| own.note(builder.module, builder.module.definer(arena)));
        packed.arenas.push(placement.describe(builder.module, buffers, formulas, arena));
        packed.sizes.insert(arena, placement.bytes.clone());
        for (item, offset) in placement.items.iter().zip(&placement.offsets) {
            for member in &item.members {
                replace(&mut builder, &mut computer, &mut counts, arena, offset, member);
            }
        }
    }
    packed
}

fn is_dynamic(module: &Module, buffer: Value) -> bool {
    module.element_count(module.type_of(buffer)).is_none()
}

/// Whether it is allocated again and again, and hoisting may not mend that.
fn is_stuck_in_loop(module: &Module, buffers: &Buffers, &Member { buffer, turns, .. }: &Member) -> bool {
    let is_pinned: bool = buffers.base_of(buffer).is_some_and(|base| buffers.family(base).is_pinned);
    let repeats =
        |op: Op| module.region_kind(op) == RegionKind::Repeat || buffers.timeline.cycle(module.block_of(op)).is_some();
    (is_dynamic(module, buffer) || is_pinned || turns.is_some())
        && buffers.timeline.outwards(module, module.definer(buffer)).any(repeats)
}

impl Placement {
    fn new(formulas: &mut Formulas, space: Option<Attr>, mut items: Vec<Item>, effort: u32) -> Placement {
        items.sort_by_key(|item| item.lifetime.start);
        let request = |item @ &Item { alignment, lifetime: Interval { start, end }, .. }: &Item| Request {
            start,
            end,
            size: item.nominal(formulas),
            alignment,
        };
        let requests: Vec<Request> = items.iter().map(request).collect();
        let plan: Plan = planner::plan(&requests, effort);
        let mut offsets: Vec<Polynomial> = plan.offsets.iter().map(|&offset| Polynomial::number(offset)).collect();
        let mut bytes: Polynomial = Polynomial::number(plan.size);
        if items.iter().any(|item| item.bytes.as_number().is_none()) {
            let (stack, mut ends) = (planner::stack(&requests, &plan.offsets), offsets.clone());
            for (index, under) in stack.layers {
                let Item { ref bytes, alignment, .. } = items[index];
                let floor: Polynomial = formulas.extreme(Side::Upper, under.iter().map(|&lower| ends[lower].clone()));
                offsets[index] = formulas.round_up(&floor, alignment);
                let end: Polynomial = &offsets[index] + &formulas.round_up(bytes, alignment);
                ends[index] = formulas.short(end);
            }
            bytes = formulas.extreme(Side::Upper, stack.tops.iter().map(|&top| ends[top].clone()));
        }
        Placement { space, items, offsets, bytes, plan }
    }

    /// What may have to be computed.
    fn values(&self) -> impl Iterator<Item = &Polynomial> {
        let members = self.items.iter().flat_map(|item| &item.members);
        self.offsets.iter().chain([&self.bytes]).chain(members.map(|member| &member.bytes))
    }

    fn allocate(&self, builder: &mut Builder, computer: &mut Computer) -> Value {
        let element: Type = builder.module.int_type(8);
        let (ty, sizes) = row(builder, computer, &self.bytes, element, self.space);
        let alignment: u64 = self.items.iter().map(|item| item.alignment).fold(DEFAULT_ALIGNMENT, u64::max);
        let arena: Value = builder.alloc(ty, sizes.as_slice(), alignment);
        let (alloc, module) = (builder.module.definer(arena), &mut *builder.module);
        module.name_value(arena, "workspace");
        module.set_attr_kind(alloc, notes::ARENA, AttrKind::Unit);
        sizes.is_some().then(|| module.set_int_attr(alloc, notes::EXPECTED_BYTES, self.plan.size as i64));
        arena
    }

    fn describe(&self, module: &Module, buffers: &Buffers, formulas: &Formulas, arena: Value) -> Arena {
        let part = |(item, &offset): (&Item, &u64)| {
            let largest = item.members.iter().rev().max_by_key(|member| formulas.nominal(&member.bytes) as u64);
            let (buffer, Interval { start, end }) = (largest.unwrap_or(&item.members[0]).buffer, item.lifetime);
            let callees = module.uses(buffer).iter().filter_map(|at| buffers.graph.callee(at.op));
            let callee: Option<Op> = callees.min().filter(|_| notes::is_arena(module, buffer));
            Part { buffer, callee, offset, bytes: item.nominal(formulas), start, end }
        };
        let parts: Vec<Part> = self.items.iter().zip(&self.plan.offsets).map(part).collect();
        Arena { buffer: arena, bytes: self.plan.size, lower_bound: self.plan.lower_bound, parts }
    }
}

/// The type of a buffer with one axis of `count` elements, and that count if it is dynamic.
fn row(
    builder: &mut Builder,
    computer: &mut Computer,
    count: &Polynomial,
    element: Type,
    space: Option<Attr>,
) -> (Type, Option<Value>) {
    let shape = Some(Shape::from_elem(count.as_number().map_or(DYNAMIC, |count| count as i64), 1));
    let ty: Type = builder.module.memref_type(MemRef { shape, element, layout: Layout::Identity, space });
    (ty, count.as_number().is_none().then(|| computer.value(builder, count)))
}

/// Makes the member a view of the arena. What is fixed is computed by `entry`.
fn replace(
    entry: &mut Builder,
    computer: &mut Computer,
    counts: &mut Counts,
    arena: Value,
    offset: &Polynomial,
    member: &Member,
) -> Option<()> {
    let (buffer, alloc) = (member.buffer, entry.module.definer(member.buffer));
    let (memref, extents) = (entry.module.memref_of(buffer)?.clone(), entry.module.stated_sizes(buffer)?);
    let mut seen: (Type, List<Value>) = (entry.module.type_of(buffer), entry.module.operands(alloc).into());
    let layout = entry.module.strided(&memref).filter(|_| memref.layout != Layout::Identity);
    if layout.is_some() || (notes::is_arena(entry.module, buffer) && !seen.1.is_empty()) {
        let element: i128 = entry.module.element_bytes(memref.element)?.into();
        let (ty, count) = row(entry, computer, &member.bytes.map(|_, it| it / element), memref.element, memref.space);
        seen = (ty, count.into_iter().collect());
    }
    let mut shift: Value = match offset.as_number() {
        Some(offset) => entry.module.before(alloc).index(offset as i64),
        None => computer.value(entry, offset),
    };
    if let Some(turns) = member.turns.filter(|turns| turns.slots > 1) {
        let (slot, module) = (computer.value(entry, &member.bytes), &mut *entry.module);
        let key: (Block, Turns) = (module.block_of(alloc), turns);
        let turn: Value = counts.get(&key).copied().or_else(|| turns::count(module, turns, alloc))?;
        counts.insert(key, turn);
        let skipped: Value = module.before(alloc).arith("muli", turn, slot);
        shift =
            if offset.as_number() == Some(0) { skipped } else { module.before(alloc).arith("addi", shift, skipped) };
    }
    let (ty, mut builder) = (entry.module.type_of(buffer), entry.module.before(alloc));
    let mut view: Value = builder.view_bytes(arena, shift, &seen.1, seen.0);
    if let Some(layout) = layout {
        let strides: List<Extent> = layout.strides.iter().map(|&stride| Extent::Static(stride)).collect();
        let slice = Slice { offsets: List::from_elem(Extent::Static(layout.offset), 1), sizes: extents, strides };
        let strided: Type = builder.module.with_layout(ty, Layout::Strided(layout));
        let op: Op = builder.sliced("memref.reinterpret_cast", &[view], &slice, strided);
        view = builder.module.result(op, 0);
    }
    let view: Value = builder.cast(view, ty);
    entry.module.replace_uses(buffer, view);
    entry.module.erase(alloc);
    Some(())
}
