//! Finds the allocations that can be parts of an arena, with their sizes and lifetimes.

use std::cell::OnceCell;

use super::obstacle::Obstacle;
use super::turns::{Flows, Turns};
use crate::analysis::bounds::{Bounds, Formulas, Polynomial, Side, Unbounded};
use crate::analysis::buffers::{BaseId, Buffers, Kind};
use crate::analysis::timeline::Interval;
use crate::dialect::build::DEFAULT_ALIGNMENT;
use crate::dialect::{Role, View, function, notes};
use crate::ir::{Def, Layout, List, Map, Module, Op, OrderedMap, OrderedSet, Region, RegionKind, Set, Value};
use crate::memory::hoist::Carried;

/// Larger buffers keep their own allocation, so that offsets cannot overflow.
const MAX_BYTES: u64 = 1 << 40;

/// An allocation that becomes a view.
pub(super) struct Member {
    pub buffer: Value,
    /// At least as many as it ever needs.
    pub bytes: Polynomial,
    /// If a loop may hand it to later iterations, the slots of `bytes` that it has.
    pub turns: Option<Turns>,
}

/// A part of an arena.
pub(super) struct Item {
    /// At most one of them is made, since they stand in different arms.
    pub members: Vec<Member>,
    pub bytes: Polynomial,
    pub alignment: u64,
    pub lifetime: Interval,
}

impl Item {
    /// The bytes for which the plan is made.
    pub fn nominal(&self, formulas: &Formulas) -> u64 {
        match self.bytes.as_number() {
            Some(bytes) => bytes as u64,
            None => (formulas.nominal(&self.bytes) as u64).clamp(1, MAX_BYTES),
        }
    }

    fn include(&mut self, other: Item, formulas: &mut Formulas) {
        self.members.extend(other.members);
        self.bytes = formulas.extreme(Side::Upper, [std::mem::take(&mut self.bytes), other.bytes]);
        self.alignment = self.alignment.max(other.alignment);
        self.lifetime.start = self.lifetime.start.min(other.lifetime.start);
        self.lifetime.end = self.lifetime.end.max(other.lifetime.end);
    }
}

struct Finder<'a> {
    module: &'a Module,
    buffers: &'a Buffers<'a>,
    bounds: &'a mut Bounds,
    carried: Carried,
    /// By family, when the last member dies. Memory that moves from join to join is in use until then.
    ends: Map<BaseId, u32>,
    /// By family, the alignment that its users count on.
    alignments: Map<BaseId, u64>,
    flows: OnceCell<Flows>,
}

/// Also returns the allocations that stay.
pub(super) fn find(module: &Module, buffers: &Buffers, bounds: &mut Bounds) -> (Vec<Item>, Vec<(Op, Obstacle)>) {
    let mut finder = Finder::new(module, buffers, bounds);
    // Only addresses could tell an allocation from a view that meets it in a join, and a view's is shifted.
    let (mut found, mut kept, mut mixed) = (Vec::new(), Vec::new(), Set::default());
    for base in buffers.ids().skip(1) {
        let maker = module.defining_op(buffers.base(base).value).filter(|&op| module.role(op) == Role::Alloc);
        let item = maker.and_then(|alloc| Some((alloc, finder.item(base, alloc).transpose()?)));
        match item {
            Some((alloc, _)) if buffers.family(base).is_returned && !buffers.family(base).is_pinned => {
                kept.push((alloc, Obstacle::Returned))
            }
            Some((alloc, Ok(item))) => found.push((buffers.family_id(base), alloc, item)),
            Some((alloc, Err(obstacle))) => {
                kept.push((alloc, obstacle));
                mixed.insert(buffers.family_id(base));
            }
            None => mixed.extend(allocates(module, buffers, base).then(|| buffers.family_id(base))),
        }
    }
    let mut items: Vec<Item> = Vec::new();
    for (family, alloc, item) in found {
        if mixed.contains(&family) { kept.push((alloc, Obstacle::Mixed)) } else { items.push(item) }
    }
    (items, kept)
}

/// The results that keep a loop's allocations out of the arena, and that callers could not tell from a copy.
pub(super) fn results_of_loops(module: &Module, buffers: &Buffers, bounds: &mut Bounds) -> OrderedSet<usize> {
    let (function, mut finder) = (buffers.timeline.function, Finder::new(module, buffers, bounds));
    let (mut carried, mut barred) = (Set::default(), Set::default());
    for base in buffers.ids().filter(|&base| buffers.family(base).is_returned && allocates(module, buffers, base)) {
        match finder.item(base, module.definer(buffers.base(base).value)) {
            Ok(item) => carried.extend(item.and_then(|item| item.members[0].turns).map(|_| buffers.family_id(base))),
            Err(_) => _ = barred.insert(buffers.family_id(base)),
        }
    }
    let exits: List<Op> = module.returns(function);
    let results = exits.iter().flat_map(|&exit| module.operands(exit).iter().enumerate());
    let results = results.filter_map(|(index, &value)| Some((index, buffers.family_id(buffers.base_of(value)?))));
    barred.extend(results.clone().filter(|it| !notes::returns_tensor(module, function, it.0)).map(|it| it.1));
    results.filter(|(_, family)| carried.contains(family) && !barred.contains(family)).map(|it| it.0).collect()
}

fn allocates(module: &Module, buffers: &Buffers, base: BaseId) -> bool {
    match (buffers.base(base).kind, module.def(buffers.base(base).value)) {
        _ if !buffers.base(base).origin.fresh => false,
        (Kind::Alloc | Kind::CallResult, _) => true,
        (_, Def::Result(call, index)) => {
            buffers.callee(call).is_some_and(|summary| summary.results[index as usize].fresh)
        }
        _ => false,
    }
}

/// The parameters that nothing but their alignment pins, each with what the function may count on.
pub(in crate::memory) fn aligned_params(module: &Module, buffers: &Buffers) -> Vec<(usize, u64)> {
    let (mut bounds, params) = (Bounds::default(), module.params(buffers.timeline.function));
    let alignments: Map<BaseId, u64> = Finder::new(module, buffers, &mut bounds).alignments;
    // Parameters may be aliases of each other, so each gets the most.
    let bases = || params.iter().enumerate().filter_map(|(index, &param)| Some((index, buffers.base_of(param)?)));
    let needed = bases().filter_map(|(_, base)| alignments.get(&buffers.family_id(base)).copied());
    let most: u64 = needed.fold(DEFAULT_ALIGNMENT, u64::max);
    bases().filter(|&(_, base)| !buffers.family(base).is_pinned).map(|(index, _)| (index, most)).collect()
}

/// The alignment that the op may count on for an operand. What does not say gets no less than an allocator gives.
fn relied_on(module: &Module, buffers: &Buffers, op: Op, index: usize) -> Option<u64> {
    match buffers.graph.callee(op) {
        Some(callee) if !module.is_external(callee) => buffers.context.alignments.get(&(callee, index)).copied(),
        Some(callee) => {
            let stated = module.signature_attr(callee, function::Side::Params, index, "llvm.align");
            Some(stated.and_then(|bytes| module.as_int(bytes)).map_or(0, |bytes| bytes as u64).max(DEFAULT_ALIGNMENT))
        }
        None if module.role(op) == Role::View(View::Bytes) => Some(DEFAULT_ALIGNMENT),
        None => module.int_attr(op, "alignment").map(|bytes| bytes as u64),
    }
}

impl<'a> Finder<'a> {
    fn new(module: &'a Module, buffers: &'a Buffers<'a>, bounds: &'a mut Bounds) -> Finder<'a> {
        let (ends, alignments, flows) = Default::default();
        let carried = Carried::new(module, buffers);
        let mut finder = Finder { module, buffers, bounds, carried, ends, alignments, flows };
        for base in buffers.ids().skip(1) {
            let end = finder.ends.entry(buffers.family_id(base)).or_default();
            *end = buffers.lifetime(module, base).map_or(*end, |lifetime| lifetime.end.max(*end));
        }
        for &op in &buffers.timeline.ops {
            for (index, &operand) in module.operands(op).iter().enumerate() {
                let Some((base, needed)) = buffers.base_of(operand).zip(relied_on(module, buffers, op, index)) else {
                    continue;
                };
                let alignment: &mut u64 = finder.alignments.entry(buffers.family_id(base)).or_default();
                *alignment = needed.max(*alignment);
            }
        }
        finder
    }

    /// None if nothing touches the buffer.
    fn item(&mut self, base: BaseId, alloc: Op) -> Result<Option<Item>, Obstacle> {
        let (module, buffers) = (self.module, self.buffers);
        let (buffer, family, id) = (buffers.base(base).value, buffers.family(base), buffers.family_id(base));
        if family.is_pinned || buffers.base(base).kind != Kind::Alloc {
            return Err(Obstacle::Hidden);
        }
        let carrier: Option<Op> = self.carrier(base, alloc)?;
        let Some(mut lifetime) = buffers.lifetime(module, base) else { return Ok(None) };
        if buffers.group(base).flows {
            lifetime.end = if family.has_branch { u32::MAX } else { self.ends[&id] };
        }
        let element: u64 =
            module.element_bytes(module.element_type(module.type_of(buffer))).ok_or(Obstacle::Shapeless)?;
        let stated: u64 = buffers.base(base).origin.alignment.max(self.alignments.get(&id).copied()).unwrap_or(0);
        let alignment: u64 = element.max(stated).checked_next_power_of_two().ok_or(Obstacle::Shapeless)?;
        let mut bytes: Polynomial = self.bytes(alloc, element)?;
        (alignment <= MAX_BYTES && bytes.height() <= MAX_BYTES.into()).then_some(()).ok_or(Obstacle::Shapeless)?;
        let (mut all, mut turns) = (bytes.clone(), None);
        if let Some(carrier) = carrier {
            let flows: &Flows = self.flows.get_or_init(|| Flows::new(module, buffers));
            let slots: u64 = flows.slots(module, buffers, base, carrier).ok_or(Obstacle::Carried)?;
            let during: Interval = buffers.timeline.of(carrier);
            lifetime = Interval { start: lifetime.start.min(during.start), end: lifetime.end.max(during.end) };
            bytes = self.bounds.formulas.round_up(&bytes, alignment);
            (all, turns) =
                (bytes.map(|_, coefficient| coefficient * i128::from(slots)), Some(Turns { carrier, slots }));
        }
        Ok(Some(Item { members: vec![Member { buffer, bytes, turns }], bytes: all, alignment, lifetime }))
    }

    fn bytes(&mut self, alloc: Op, element: u64) -> Result<Polynomial, Obstacle> {
        let (sizes, runs) = self.bounds.sizes(self.module, alloc).map_err(|why| match why {
            Unbounded::Open => Obstacle::Open,
            Unbounded::Guarded => Obstacle::Guarded,
        })?;
        let (module, formulas) = (self.module, &mut self.bounds.formulas);
        let memref = module.memref_of(module.result(alloc, 0)).ok_or(Obstacle::Shapeless)?;
        let mut factors: Vec<Polynomial> = vec![runs];
        if memref.layout == Layout::Identity {
            factors.extend(sizes);
        } else {
            let layout = module.strided(memref).filter(|it| it.offset >= 0 && it.strides.iter().all(|&step| step >= 0));
            let layout = layout.ok_or(Obstacle::Shapeless)?;
            // It reaches up to its last element.
            let reach = |(size, &stride): (&Polynomial, &i64)| {
                formulas.clamp(size + -1).times(&Polynomial::number(stride)).ok_or(Obstacle::Shapeless)
            };
            let reaches: Vec<Polynomial> = sizes.iter().zip(&layout.strides).map(reach).collect::<Result<_, _>>()?;
            factors.push(reaches.iter().fold(&Polynomial::number(layout.offset) + 1, |sum, reach| &sum + reach));
        }
        let product = |product: Polynomial, factor: &Polynomial| formulas.product(&product, factor);
        factors.iter().try_fold(Polynomial::number(element), product).ok_or(Obstacle::Shapeless)
    }

    /// The outermost loop around `alloc` that may hand its buffer to the next iteration.
    fn carrier(&self, base: BaseId, alloc: Op) -> Result<Option<Op>, Obstacle> {
        let (module, buffers, mut carrier, mut leaves) = (self.module, self.buffers, None, true);
        for op in buffers.timeline.outwards(module, alloc) {
            if op != alloc && !matches!(module.region_kind(op), RegionKind::Once | RegionKind::Repeat) {
                return Err(Obstacle::Parallel);
            } else if buffers.family(base).has_branch && buffers.timeline.cycle(module.block_of(op)).is_some() {
                return Err(Obstacle::Carried);
            }
            carrier = (leaves && self.carried.by(buffers, op, base)).then_some(op).or(carrier);
            leaves &= !module.results(op).is_empty();
        }
        Ok(carrier)
    }
}

/// What stays within an arm shares by its lifetime. Of what outlives the arms, the largest of each become one item,
/// then the second largest, and so on.
pub(super) fn share_between_arms(
    module: &Module,
    buffers: &Buffers,
    formulas: &mut Formulas,
    items: Vec<Item>,
) -> Vec<Item> {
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
        // Both arms within a loop may run while the loop holds the buffer of one.
        let Member { buffer, turns, .. } = item.members[0];
        file(&mut leaving, item, turns.map_or(module.definer(buffer), |turns| turns.carrier));
    }
    for &conditional in timeline.ops.iter().rev() {
        let mut shared: Vec<Item> = Vec::new();
        for mut arm in leaving.remove(&conditional).unwrap_or_default().into_values() {
            arm.sort_by_key(|item| std::cmp::Reverse(item.nominal(formulas)));
            for (rank, item) in arm.into_iter().enumerate() {
                match shared.get_mut(rank) {
                    Some(rival) => rival.include(item, formulas),
                    None => shared.push(item),
                }
            }
        }
        shared.into_iter().for_each(|item| file(&mut leaving, item, conditional));
    }
    settled
}
