//! Decides which allocations share a cell.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

use super::cell::{Cell, Key, Stay, Tenant, count_of};
use crate::analysis::buffers::{BaseId, Buffers, Cover, Kind};
use crate::analysis::timeline::Time;
use crate::dialect::Role;
use crate::ir::{List, Module, Op, OrderedMap, Set, Value};
use crate::memory::policy::Policy;

/// How many free cells are tried for one allocation, on each side of its size.
const CANDIDATE_LIMIT: usize = 8;

pub(crate) struct Plan {
    pub cells: Vec<Cell>,
}

struct Planner<'a> {
    module: &'a Module,
    buffers: &'a Buffers<'a>,
    policy: Policy<'a>,
    cells: Vec<Cell>,
    /// By group, the cell that it hands on when it dies.
    cell_of: Vec<Option<usize>>,
    busy: BinaryHeap<Reverse<(Time, usize)>>,
    pools: OrderedMap<Key, Pool>,
}

/// The cells of one key that a tenant may take, by size.
#[derive(Default)]
struct Pool {
    free: BTreeSet<(u64, usize)>,
    underused: BTreeSet<(u64, usize)>,
}

pub(crate) fn plan(module: &Module, buffers: &Buffers, policy: Policy) -> Plan {
    let room = buffers.bases.len();
    let (cells, cell_of, busy) = (Vec::with_capacity(room), vec![None; room], BinaryHeap::with_capacity(room));
    let mut planner = Planner { module, buffers, policy, cells, cell_of, busy, pools: OrderedMap::default() };
    let params = module.params(buffers.timeline.function);
    let tied: Set<Value> = params.iter().filter_map(|&param| buffers.context.grant(param).tied).collect();
    let mut tenants = Vec::with_capacity(room);
    for base in buffers.ids().skip(1).filter(|&base| !tied.contains(&buffers.base(base).value)) {
        match planner.as_tenant(base) {
            Some(tenant) => tenants.push(tenant),
            None => planner.add_fixed_cell(base),
        }
    }
    tenants.sort_by_key(|tenant| (tenant.arrival, Reverse(tenant.count)));
    tenants.into_iter().for_each(|tenant| planner.settle(tenant));
    Plan { cells: planner.cells }
}

/// Of cells by size, some that are large enough, smallest first, and then some that are not, largest first.
fn nearest(cells: &BTreeSet<(u64, usize)>, count: u64) -> impl Iterator<Item = (u64, usize)> {
    let smaller = std::iter::once_with(move || cells.range(..(count, 0)).rev()).flatten();
    cells.range((count, 0)..).take(CANDIDATE_LIMIT).chain(smaller.take(CANDIDATE_LIMIT)).copied()
}

impl Planner<'_> {
    /// Whether the base's memory is free once its group is dead.
    fn leads_group(&self, base: BaseId) -> bool {
        let (buffers, group) = (self.buffers, self.buffers.group(base));
        buffers.is_ours(base) && (!group.is_tangled || (!group.flows && buffers.is_first_in_group(base)))
    }

    fn as_tenant(&self, base: BaseId) -> Option<Tenant> {
        let (module, buffers) = (self.module, self.buffers);
        let def = module
            .defining_op(buffers.base(base).value)
            .filter(|_| buffers.base(base).kind == Kind::Alloc && self.leads_group(base))?;
        let anchor = buffers.first_user(module, base).or_else(|| module.last_op(module.block_of(def)))?;
        Some(Tenant {
            base,
            anchor,
            arrival: buffers.timeline.of(anchor).start,
            release: buffers.release(module, base)?,
            count: count_of(module, buffers, base),
            bytes: self.bytes(base),
        })
    }

    fn bytes(&self, base: BaseId) -> f64 {
        self.policy.frequencies.bytes(self.module, self.buffers.base(base).value)
    }

    fn add_fixed_cell(&mut self, base: BaseId) {
        let (module, buffers) = (self.module, self.buffers);
        let value = buffers.base(base).value;
        if self.leads_group(base) {
            let release = buffers
                .lifetime(module, base)
                .map_or(buffers.timeline.defined_at(module, value), |lifetime| lifetime.end);
            self.add_cell(base, Some(base), release, None);
        } else if let Some((occupant, release, deadline)) = self.gap(base) {
            self.add_cell(base, occupant, release, Some(deadline));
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

    fn add_cell(
        &mut self,
        root: BaseId,
        occupant: Option<BaseId>,
        release: Time,
        deadline: Option<Op>,
    ) -> Option<&mut Cell> {
        let key = Key::of(self.module, self.buffers, self.buffers.base(root).value)?;
        let (count, index) = (count_of(self.module, self.buffers, root), self.cells.len());
        let (bytes, pool) = (self.bytes(root), self.pool_of(key));
        let is_closed = deadline.is_none() && self.buffers.group(root).flows;
        self.cells.push(Cell {
            root,
            tenants: List::new(),
            home: None,
            key,
            pool,
            count,
            bytes,
            release,
            deadline,
            is_closed,
            stay: Stay { first: 0, bytes },
        });
        if let Some(occupant) = occupant {
            self.cell_of[self.buffers.group_id(occupant) as usize] = Some(index);
        }
        self.busy.push(Reverse((release, index)));
        self.cells.last_mut()
    }

    fn pool_of(&mut self, key: Key) -> usize {
        let entry = self.pools.entry(key);
        let index = entry.index();
        entry.or_default();
        index
    }

    fn settle(&mut self, tenant: Tenant) {
        let Some(key) = Key::of(self.module, self.buffers, self.buffers.base(tenant.base).value) else { return };
        self.release_until(tenant.arrival);
        let found = self.carried_cell(tenant, key).or_else(|| self.dying_input(tenant, key)).or_else(|| {
            let free = self.free_cell(tenant, key);
            self.vacated_cell(tenant, key, free).or(free)
        });
        match found {
            Some(index) => self.move_in(index, tenant),
            None => self.open_cell(tenant),
        }
    }

    fn open_cell(&mut self, tenant: Tenant) {
        if let Some(cell) = self.add_cell(tenant.base, Some(tenant.base), tenant.release, None) {
            cell.home = cell.key.is_static().then_some(tenant.anchor);
            cell.tenants.push(tenant);
        }
    }

    fn move_in(&mut self, index: usize, tenant: Tenant) {
        let cell = &mut self.cells[index];
        let Pool { free, underused } = &mut self.pools[cell.pool];
        underused.remove(&(cell.count, index));
        free.remove(&(cell.count, index));
        cell.admit(self.module, self.buffers, tenant);
        underused.extend(cell.is_underused().then_some((cell.count, index)));
        self.cell_of[self.buffers.group_id(tenant.base) as usize] = Some(index);
        self.busy.push(Reverse((cell.release, index)));
    }

    /// Small tenants may have taken a large cell that was free then. They get a new cell, and this
    /// tenant gets theirs, if that costs less than growing `free` or a new cell of its own.
    fn vacated_cell(&mut self, tenant: Tenant, key: Key, free: Option<usize>) -> Option<usize> {
        let underused = Some(&self.pools.get(&key)?.underused).filter(|cells| !cells.is_empty())?;
        let growth =
            |index: usize| self.policy.model.allocated_byte * (tenant.bytes - self.cells[index].bytes).max(0.0);
        let cost = |index: usize| self.policy.allocation_cost(self.cells[index].stay.bytes) + growth(index);
        let otherwise = free.map_or(self.policy.allocation_cost(tenant.bytes), growth);
        let candidates = nearest(underused, tenant.count).map(|(_, index)| index).filter(|&index| {
            let cell = &self.cells[index];
            cost(index) < otherwise
                && self.is_worth(cell, tenant, true)
                && cell.admits(self.module, self.buffers, tenant)
        });
        let index = candidates.min_by(|&a, &b| cost(a).total_cmp(&cost(b)))?;
        let (new, cell) = (self.cells.len(), &mut self.cells[index]);
        let mut leaving = cell.tenants.drain(cell.stay.first..).collect::<List<Tenant>>().into_iter();
        cell.release = 0;
        self.open_cell(leaving.next()?);
        leaving.for_each(|next| self.move_in(new, next));
        Some(index)
    }

    fn release_until(&mut self, now: Time) {
        while let Some(&Reverse((time, index))) = self.busy.peek().filter(|next| next.0.0 < now) {
            self.busy.pop();
            let cell = &self.cells[index];
            if time == cell.release && !cell.is_closed {
                self.pools[cell.pool].underused.remove(&(cell.count, index));
                self.pools[cell.pool].free.insert((cell.count, index));
            }
        }
    }

    fn has_sizes_of(&self, tenant: Tenant, other: Value) -> bool {
        let value = self.buffers.base(tenant.base).value;
        self.buffers.have_same_sizes(self.module, value, other)
    }

    fn is_free_for(&self, index: usize, tenant: Tenant, key: Key) -> bool {
        let cell = &self.cells[index];
        let has_sizes = |base: BaseId| self.has_sizes_of(tenant, self.buffers.base(base).value);
        cell.key == key
            && !cell.is_closed
            && cell.release < tenant.arrival
            && (key.is_static() || has_sizes(cell.root) || cell.tenants.last().is_some_and(|last| has_sizes(last.base)))
            && cell.admits(self.module, self.buffers, tenant)
    }

    /// The cell of the carried value that the tenant becomes, so that the loop need not carry it.
    fn carried_cell(&self, tenant: Tenant, key: Key) -> Option<usize> {
        let last =
            self.buffers.group(tenant.base).flows.then(|| self.buffers.all_touches(tenant.base).next_back())??.at()?;
        let carried = self.module.flow_targets(last).into_iter().find_map(|join| self.module.carried_as(join))?;
        let index = self.cell_of[self.buffers.group_id(self.buffers.base_of(carried)?) as usize]?;
        self.is_free_for(index, tenant, key).then_some(index)
    }

    /// The cell of an input that the tenant's first user reads for the last time, element by element.
    fn dying_input(&self, tenant: Tenant, key: Key) -> Option<usize> {
        let (module, buffers, op) = (self.module, self.buffers, tenant.anchor);
        let during = buffers.timeline.of(op);
        let start = during.start;
        let output = buffers.touches(tenant.base, start..=start).next().and_then(|touch| touch.at());
        let takes = |input: Value| {
            let base =
                buffers.base_of(input).filter(|&base| buffers.group_id(base) != buffers.group_id(tenant.base))?;
            let index = self.cell_of[buffers.group_id(base) as usize]?;
            let cell = &self.cells[index];
            if cell.key != key || cell.tenants.last().is_some_and(|last| last.anchor == op) {
                return None;
            }
            let dies = if cell.deadline.is_some() {
                cell.release == during.end
            } else {
                !buffers.is_live_after(module, base, op)
            };
            // An alias in the same group, or the input that an out-param is tied to, may have other sizes.
            let is_own = || {
                cell.root == base
                    || cell.tenants.last().is_some_and(|last| last.base == base)
                    || buffers.have_same_sizes(module, input, buffers.base(cell.root).value)
            };
            let is_sized = key.is_static()
                || (buffers.view(input)?.1 == Cover::Same
                    && is_own()
                    && (buffers.callee(op).is_none() || self.has_sizes_of(tenant, input)));
            let fits = || is_sized && self.is_worth(cell, tenant, false) && cell.admits(module, buffers, tenant);
            (dies && fits() && self.overlays(tenant, base)).then_some(index)
        };
        // A cell that will hold a result costs nothing, and one of the tenant's family keeps a loop in place.
        let rank = |&index: &usize| {
            let cell = &self.cells[index];
            (
                buffers.family_id(cell.root) != buffers.family_id(tenant.base),
                cell.deadline.is_none(),
                cell.home.is_some(),
            )
        };
        buffers.overlay_candidates(module, op, output).filter_map(takes).min_by_key(rank)
    }

    fn overlays(&self, tenant: Tenant, input: BaseId) -> bool {
        let (module, buffers, op) = (self.module, self.buffers, tenant.anchor);
        let start = tenant.arrival;
        buffers.is_touched(tenant.base, start..=start)
            && buffers.overlays(module, op, input, tenant.base, |a, b| buffers.are_in_step(module, a, b))
    }

    /// The smallest free cell that is large enough or, failing that, the largest that can grow.
    fn free_cell(&mut self, tenant: Tenant, key: Key) -> Option<usize> {
        let candidates = nearest(&self.pools.get(&key)?.free, tenant.count);
        let is_packed =
            |cell: &Cell| self.policy.packs && cell.home.is_some() && !self.buffers.group(tenant.base).flows;
        let (mut tried, mut found) = (List::new(), None);
        for (count, index) in candidates {
            if !is_packed(&self.cells[index])
                && self.is_worth(&self.cells[index], tenant, true)
                && self.is_free_for(index, tenant, key)
            {
                found = Some(index);
                break;
            }
            tried.push((count, index));
        }
        // Cells that no later tenant can reach must not hide those behind them.
        let now = tenant.arrival;
        for entry in tried {
            let cell = &self.cells[entry.1];
            let scope = self.module.block_owner(self.module.defining_block(self.buffers.base(cell.root).value));
            let is_out_of_scope = cell.home.is_none() && self.buffers.timeline.of(scope).end < now;
            if is_out_of_scope || cell.deadline.is_some_and(|deadline| self.buffers.timeline.of(deadline).start <= now)
            {
                self.pools[cell.pool].free.remove(&entry);
            }
        }
        found
    }

    fn is_worth(&self, cell: &Cell, tenant: Tenant, waits: bool) -> bool {
        let (held, needed) = (cell.bytes, tenant.bytes);
        let idle = if waits { held.max(needed) } else { (held - needed).abs() };
        (cell.is_lent(self.buffers) && held >= needed) || self.policy.pays(1.0, held.min(needed), idle)
    }
}
