//! Decides which allocations share a storage.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

use super::ledger::Ledger;
use super::storage::{Bundle, Key, LiveRange, Storage, count_of};
use crate::analysis::buffers::{BaseId, Buffers, Cover, Kind};
use crate::analysis::timeline::{Interval, Time};
use crate::dialect::{Role, notes};
use crate::ir::{List, Module, Op, OrderedMap, RegionKind, Set, Value};
use crate::memory::policy::Policy;
use crate::memory::pressure::{Peaks, Pressure, Reservation, is_allocated};

/// How many free storages are tried for one allocation, on each side of its size.
const CANDIDATE_LIMIT: usize = 8;

pub(crate) struct Plan {
    pub storages: Vec<Storage>,
}

struct Planner<'a> {
    module: &'a Module,
    buffers: &'a Buffers<'a>,
    policy: Policy<'a>,
    sharing: Sharing,
    storages: Vec<Storage>,
    /// By group, the storage that it hands on when it dies.
    storage_of: Vec<Option<usize>>,
    busy: BinaryHeap<Reverse<(Time, usize)>>,
    pools: OrderedMap<Key, Pool>,
}

/// When a range may take a storage that has to wait for it, or that is not of its size.
enum Sharing {
    /// All storages are held throughout the function, so that costs nothing.
    Always,
    /// Only where no memory is held any longer for it.
    WithoutWaiting,
    /// Where the allocation that it saves costs more than the rise of the peak.
    Priced(Ledger),
}

/// The storages of one key that a range may take, by size.
#[derive(Default)]
struct Pool {
    free: BTreeSet<(u64, usize)>,
    underused: BTreeSet<(u64, usize)>,
}

/// The plan for a function whose caller supplies its temporaries one by one.
pub(crate) fn plan(module: &Module, buffers: &Buffers, policy: Policy) -> Plan {
    scan(module, buffers, policy, Sharing::Always)
}

/// The plan for a function that allocates its temporaries, or packs them.
pub(super) fn plan_under_peak(module: &Module, buffers: &Buffers, policy: Policy, peaks: &Peaks) -> Plan {
    if policy.model.idle_byte == 0.0 || buffers.ids().all(|base| buffers.base(base).kind != Kind::Alloc) {
        return plan(module, buffers, policy);
    }
    let tightest: Plan = scan(module, buffers, policy, Sharing::WithoutWaiting);
    let ledger = Ledger::new(Pressure::of_calls(module, buffers, policy, peaks), &tightest.storages);
    scan(module, buffers, policy, Sharing::Priced(ledger))
}

fn scan(module: &Module, buffers: &Buffers, policy: Policy, sharing: Sharing) -> Plan {
    let room = buffers.bases.len();
    let (storages, storage_of, busy) = (Vec::with_capacity(room), vec![None; room], BinaryHeap::with_capacity(room));
    let mut planner =
        Planner { module, buffers, policy, sharing, storages, storage_of, busy, pools: OrderedMap::default() };
    let params = module.params(buffers.timeline.function);
    let tied: Set<Value> = params.iter().filter_map(|&param| buffers.context.grant(param).tied).collect();
    let mut ranges = Vec::with_capacity(room);
    for base in buffers.ids().skip(1).filter(|&base| !tied.contains(&buffers.base(base).value)) {
        match planner.live_range(base) {
            Some(range) => ranges.push(range),
            None => planner.add_fixed_storage(base),
        }
    }
    ranges.sort_by_key(|range| (range.start, Reverse(range.count)));
    ranges.into_iter().for_each(|range| planner.allocate(range));
    Plan { storages: planner.storages }
}

/// Of storages by size, some that are large enough, smallest first, and then some that are not, largest first.
fn nearest(storages: &BTreeSet<(u64, usize)>, count: u64) -> impl Iterator<Item = (u64, usize)> {
    let smaller = std::iter::once_with(move || storages.range(..(count, 0)).rev()).flatten();
    storages.range((count, 0)..).take(CANDIDATE_LIMIT).chain(smaller.take(CANDIDATE_LIMIT)).copied()
}

impl Planner<'_> {
    /// Whether the base's memory is free once its group is dead.
    fn leads_group(&self, base: BaseId) -> bool {
        let (buffers, group) = (self.buffers, self.buffers.group(base));
        // An arena keeps its own alignment, and is packed in turn.
        !notes::is_arena(self.module, buffers.base(base).value)
            && buffers.is_ours(base)
            && (!group.is_tangled || (!group.flows && buffers.is_first_in_group(base)))
    }

    fn live_range(&self, base: BaseId) -> Option<LiveRange> {
        let (module, buffers) = (self.module, self.buffers);
        let def = module
            .defining_op(buffers.base(base).value)
            .filter(|_| buffers.base(base).kind == Kind::Alloc && self.leads_group(base))?;
        let anchor = buffers.first_user(module, base).or_else(|| module.last_op(module.block_of(def)))?;
        let (start, end) = (buffers.timeline.of(anchor).start, buffers.release(module, base)?);
        let (count, bytes) = (count_of(module, buffers, base), self.bytes(base));
        let (hoisted, runs) = self.hoisting(base, def);
        let span: Interval = hoisted.unwrap_or(Interval { start, end });
        Some(LiveRange { base, anchor, start, end, count, bytes, needed: Reservation { span, bytes }, runs })
    }

    /// The loop that the allocation is expected to leave, if any, and how often it then runs in one call.
    fn hoisting(&self, base: BaseId, alloc: Op) -> (Option<Interval>, f64) {
        let (module, timeline, bytes) = (self.module, &self.buffers.timeline, self.bytes(base));
        let around = || timeline.outwards(module, alloc).skip(1);
        let runs: f64 = around().map(|op| self.policy.frequencies.trips(module, op)).product::<f64>().max(1.0);
        let is_steady = |op: Op| {
            let sizes: &[Value] = module.operands(alloc);
            sizes.iter().all(|&size| timeline.defined_at(module, size) < timeline.of(op).start)
        };
        let outermost: Option<Op> = around().filter(|&op| module.region_kind(op) == RegionKind::Repeat).last();
        match outermost.filter(|&op| is_steady(op) && !self.policy.packs && self.policy.pays(runs - 1.0, bytes, bytes))
        {
            Some(outermost) => (Some(timeline.of(outermost)), 1.0),
            None => (None, runs),
        }
    }

    /// Records that the storage holds the base too, which alone would need `needed`.
    fn reserve(&mut self, index: usize, base: BaseId, needed: Reservation) {
        let storage: &mut Storage = &mut self.storages[index];
        let needed: Option<Reservation> = is_allocated(self.buffers, storage.root).then_some(needed);
        storage.reserved = match &mut self.sharing {
            Sharing::Priced(ledger) => ledger.assign(storage.reserved, base, needed),
            Sharing::Always | Sharing::WithoutWaiting => {
                needed.map(|needed| storage.reserved.map_or(needed, |held| held.merged(needed)))
            }
        };
    }

    fn bytes(&self, base: BaseId) -> f64 {
        self.policy.frequencies.bytes(self.module, self.buffers.base(base).value)
    }

    fn add_fixed_storage(&mut self, base: BaseId) {
        let (module, buffers) = (self.module, self.buffers);
        let value = buffers.base(base).value;
        if self.leads_group(base) {
            let release = buffers
                .lifetime(module, base)
                .map_or(buffers.timeline.defined_at(module, value), |lifetime| lifetime.end);
            let span = Interval { start: buffers.timeline.defined_at(module, value).min(release), end: release };
            if self.add_storage(base, Some(base), release, None).is_some() {
                self.reserve(self.storages.len() - 1, base, Reservation { span, bytes: self.bytes(base) });
            }
        } else if let Some((contents, release, deadline)) = self.gap(base) {
            self.add_storage(base, contents, release, Some(deadline));
        }
    }

    /// For a parameter that is about to be overwritten: whose contents it holds until when, and the
    /// op that next needs it.
    fn gap(&self, base: BaseId) -> Option<(Option<BaseId>, Time, Op)> {
        let (module, buffers) = (self.module, self.buffers);
        let (param, group) = (buffers.base(base).value, buffers.group(base));
        let entry = module.defining_block(param);
        if !matches!(buffers.base(base).kind, Kind::Param(_)) || group.is_shared || buffers.family(base).is_pinned {
            return None;
        }
        let grant = buffers.context.grant(param);
        let mut touches =
            buffers.all_touches(base).filter(|touch| !matches!(module.role(touch.op), Role::Dim | Role::Rank));
        if grant.undefined {
            let first = touches.next()?.op;
            // Once that loop works in place, it can do so here.
            let source = module.as_copy(first).and_then(|(source, _)| buffers.base_of(source));
            let maker = source.and_then(|source| module.defining_op(buffers.base(source).value));
            if maker.is_some_and(|op| matches!(module.role(op), Role::Loop(_))) {
                return None;
            }
            let first = module.ancestor_in(entry, first).or_else(|| module.last_op(entry))?;
            let Some(input) = grant.tied.and_then(|input| buffers.base_of(input)) else {
                return Some((None, 0, first));
            };
            let release = buffers.release(module, input).unwrap_or(0);
            return (!buffers.group(input).flows).then_some((Some(input), release, first));
        }
        let overwrite = touches.find(|&touch| buffers.access(module, touch).writes).filter(|&touch| {
            let is_whole = touch.at().is_some_and(|at| buffers.whole_base(module.used(at)) == Some(base));
            let during = buffers.timeline.of(touch.op);
            let is_only_touch = buffers.touches(base, during.start..=during.end).count() == 1;
            is_whole
                && is_only_touch
                && buffers.access(module, touch).overwrites
                && module.block_of(touch.op) == entry
                && !group.flows
        })?;
        let previous = buffers.touches(base, 0..=overwrite.time - 1).next_back();
        Some((Some(base), previous.map_or(0, |touch| buffers.reach(module, base, touch).end), overwrite.op))
    }

    fn add_storage(
        &mut self,
        root: BaseId,
        contents: Option<BaseId>,
        release: Time,
        deadline: Option<Op>,
    ) -> Option<&mut Storage> {
        let key = Key::of(self.module, self.buffers, self.buffers.base(root).value)?;
        let (count, index) = (count_of(self.module, self.buffers, root), self.storages.len());
        let (bytes, pool) = (self.bytes(root), self.pool_of(key));
        let is_closed = deadline.is_none() && self.buffers.group(root).flows;
        self.storages.push(Storage {
            root,
            ranges: List::new(),
            position: None,
            key,
            pool,
            count,
            bytes,
            release,
            deadline,
            is_closed,
            bundle: Bundle { first: 0, bytes },
            reserved: None,
        });
        if let Some(contents) = contents {
            self.storage_of[self.buffers.group_id(contents) as usize] = Some(index);
        }
        self.busy.push(Reverse((release, index)));
        self.storages.last_mut()
    }

    fn pool_of(&mut self, key: Key) -> usize {
        let entry = self.pools.entry(key);
        let index = entry.index();
        entry.or_default();
        index
    }

    fn allocate(&mut self, range: LiveRange) {
        let Some(key) = Key::of(self.module, self.buffers, self.buffers.base(range.base).value) else { return };
        self.release_until(range.start);
        let found = self.carried_storage(range, key).or_else(|| self.dying_input(range, key)).or_else(|| {
            let free = self.free_storage(range, key);
            self.evicted_storage(range, key, free).or(free)
        });
        match found {
            Some(index) => self.assign(index, range),
            None => self.open_storage(range),
        }
    }

    fn open_storage(&mut self, range: LiveRange) {
        if let Some(storage) = self.add_storage(range.base, Some(range.base), range.end, None) {
            storage.position = storage.key.is_static().then_some(range.anchor);
            storage.ranges.push(range);
            self.reserve(self.storages.len() - 1, range.base, range.needed);
        }
    }

    fn assign(&mut self, index: usize, range: LiveRange) {
        let storage = &mut self.storages[index];
        let Pool { free, underused } = &mut self.pools[storage.pool];
        underused.remove(&(storage.count, index));
        free.remove(&(storage.count, index));
        storage.push(self.module, self.buffers, range);
        underused.extend(storage.is_underused().then_some((storage.count, index)));
        self.storage_of[self.buffers.group_id(range.base) as usize] = Some(index);
        self.busy.push(Reverse((storage.release, index)));
        self.reserve(index, range.base, range.needed);
    }

    /// Small ranges may have taken a large storage that was free then. They get a new storage, and this
    /// range gets theirs, if that costs less than growing `free` or a new storage of its own.
    fn evicted_storage(&mut self, range: LiveRange, key: Key, free: Option<usize>) -> Option<usize> {
        let underused = Some(&self.pools.get(&key)?.underused).filter(|storages| !storages.is_empty())?;
        let growth =
            |index: usize| self.policy.model.allocated_byte * (range.bytes - self.storages[index].bytes).max(0.0);
        let cost = |index: usize| self.policy.allocation_cost(self.storages[index].bundle.bytes) + growth(index);
        let otherwise = free.map_or(self.policy.allocation_cost(range.bytes), growth);
        let candidates = nearest(underused, range.count).map(|(_, index)| index).filter(|&index| {
            let storage = &self.storages[index];
            cost(index) < otherwise
                && self.is_worth(storage, range, true)
                && storage.can_hold(self.module, self.buffers, range)
        });
        let index = candidates.min_by(|&a, &b| cost(a).total_cmp(&cost(b)))?;
        let (new, storage) = (self.storages.len(), &mut self.storages[index]);
        let mut evicted = storage.ranges.drain(storage.bundle.first..).collect::<List<LiveRange>>().into_iter();
        storage.release = 0;
        self.open_storage(evicted.next()?);
        evicted.for_each(|next| self.assign(new, next));
        Some(index)
    }

    fn release_until(&mut self, now: Time) {
        while let Some(&Reverse((time, index))) = self.busy.peek().filter(|next| next.0.0 < now) {
            self.busy.pop();
            let storage = &self.storages[index];
            if time == storage.release && !storage.is_closed {
                self.pools[storage.pool].underused.remove(&(storage.count, index));
                self.pools[storage.pool].free.insert((storage.count, index));
            }
        }
    }

    fn has_sizes_of(&self, range: LiveRange, other: Value) -> bool {
        let value = self.buffers.base(range.base).value;
        self.buffers.have_same_sizes(self.module, value, other)
    }

    fn is_free_for(&self, index: usize, range: LiveRange, key: Key) -> bool {
        let storage = &self.storages[index];
        let has_sizes = |base: BaseId| self.has_sizes_of(range, self.buffers.base(base).value);
        storage.key == key
            && !storage.is_closed
            && storage.release < range.start
            && (key.is_static()
                || has_sizes(storage.root)
                || storage.ranges.last().is_some_and(|last| has_sizes(last.base)))
            && storage.can_hold(self.module, self.buffers, range)
    }

    /// The storage of the carried value that the range becomes, so that the loop need not carry it.
    fn carried_storage(&self, range: LiveRange, key: Key) -> Option<usize> {
        let last =
            self.buffers.group(range.base).flows.then(|| self.buffers.all_touches(range.base).next_back())??.at()?;
        let carried = self.module.flow_targets(last).into_iter().find_map(|join| self.module.carried_as(join))?;
        let index = self.storage_of[self.buffers.group_id(self.buffers.base_of(carried)?) as usize]?;
        self.is_free_for(index, range, key).then_some(index)
    }

    /// The storage of an input that the range's first user reads for the last time, element by element.
    fn dying_input(&self, range: LiveRange, key: Key) -> Option<usize> {
        let (module, buffers, op) = (self.module, self.buffers, range.anchor);
        let during = buffers.timeline.of(op);
        let start = during.start;
        let output = buffers.touches(range.base, start..=start).next().and_then(|touch| touch.at());
        let takes = |input: Value| {
            let base = buffers.base_of(input).filter(|&base| buffers.group_id(base) != buffers.group_id(range.base))?;
            let index = self.storage_of[buffers.group_id(base) as usize]?;
            let storage = &self.storages[index];
            if storage.key != key || storage.ranges.last().is_some_and(|last| last.anchor == op) {
                return None;
            }
            let dies = if storage.deadline.is_some() {
                storage.release == during.end
            } else {
                !buffers.is_live_after(module, base, op)
            };
            // An alias in the same group, or the input that an out-param is tied to, may have other sizes.
            let is_own = || {
                storage.root == base
                    || storage.ranges.last().is_some_and(|last| last.base == base)
                    || buffers.have_same_sizes(module, input, buffers.base(storage.root).value)
            };
            let is_sized = key.is_static()
                || (buffers.view(input)?.1 == Cover::Same
                    && is_own()
                    && (buffers.callee(op).is_none() || self.has_sizes_of(range, input)));
            let fits = || is_sized && self.is_worth(storage, range, false) && storage.can_hold(module, buffers, range);
            (dies && fits() && self.overlays(range, base)).then_some(index)
        };
        // A storage that will hold a result costs nothing, and one of the range's family keeps a loop in place.
        let rank = |&index: &usize| {
            let storage = &self.storages[index];
            (
                buffers.family_id(storage.root) != buffers.family_id(range.base),
                storage.deadline.is_none(),
                storage.position.is_some(),
            )
        };
        buffers.overlay_candidates(module, op, output).filter_map(takes).min_by_key(rank)
    }

    fn overlays(&self, range: LiveRange, input: BaseId) -> bool {
        let (module, buffers, op) = (self.module, self.buffers, range.anchor);
        let start = range.start;
        buffers.is_touched(range.base, start..=start)
            && buffers.overlays(module, op, input, range.base, |a, b| buffers.are_in_step(module, a, b))
    }

    /// The smallest free storage that is large enough or, failing that, the largest that can grow.
    fn free_storage(&mut self, range: LiveRange, key: Key) -> Option<usize> {
        let candidates = nearest(&self.pools.get(&key)?.free, range.count);
        let is_packed = |storage: &Storage| {
            let is_movable: bool = storage.position.is_some() || self.buffers.base(storage.root).kind == Kind::Alloc;
            self.policy.packs && is_movable && !self.buffers.group(range.base).flows
        };
        let (mut tried, mut found) = (List::new(), None);
        for (count, index) in candidates {
            if !is_packed(&self.storages[index])
                && self.is_worth(&self.storages[index], range, true)
                && self.is_free_for(index, range, key)
            {
                found = Some(index);
                break;
            }
            tried.push((count, index));
        }
        // Storages that no later range can reach must not hide those behind them.
        let now = range.start;
        for entry in tried {
            let storage = &self.storages[entry.1];
            let scope = self.module.block_owner(self.module.defining_block(self.buffers.base(storage.root).value));
            let is_out_of_scope = storage.position.is_none() && self.buffers.timeline.of(scope).end < now;
            if is_out_of_scope
                || storage.deadline.is_some_and(|deadline| self.buffers.timeline.of(deadline).start <= now)
            {
                self.pools[storage.pool].free.remove(&entry);
            }
        }
        found
    }

    fn is_worth(&self, storage: &Storage, range: LiveRange, waits: bool) -> bool {
        let Some(held) = storage.reserved else { return true };
        match &self.sharing {
            Sharing::Always => true,
            Sharing::WithoutWaiting => {
                held.span.end > range.needed.span.start || (!waits && storage.bytes == range.bytes)
            }
            Sharing::Priced(ledger) => {
                let rise: f64 = ledger.rise(held, range.base, range.needed);
                self.policy.pays(range.runs, storage.bytes.min(range.bytes), rise)
            }
        }
    }
}
