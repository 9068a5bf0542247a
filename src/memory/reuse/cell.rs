//! One piece of memory, and who may live in it.

use crate::analysis::buffers::{BaseId, Buffers, Kind};
use crate::analysis::timeline::Time;
use crate::ir::{Attr, Layout, List, Module, Op, Type, Value};

#[derive(Clone, Copy)]
pub(crate) struct Tenant {
    pub base: BaseId,
    /// The op of the allocation's block that first touches it.
    pub anchor: Op,
    /// When that starts.
    pub(super) arrival: Time,
    pub release: Time,
    /// The number of elements; zero if that is dynamic.
    pub(super) count: u64,
    pub(super) bytes: f64,
}

/// Cells and tenants can meet only if they have the same key.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Key {
    barrier: Op,
    element: Type,
    space: Option<Attr>,
    /// The whole type, if it has dynamic sizes.
    dynamic: Option<Type>,
}

impl Key {
    pub fn of(module: &Module, buffers: &Buffers, value: Value) -> Option<Key> {
        let memref =
            module.memref_of(value).filter(|memref| memref.layout == Layout::Identity && memref.shape.is_some())?;
        let (block, function) = (module.defining_block(value), buffers.timeline.function);
        let barrier = if module.block_owner(block) == function {
            function
        } else {
            buffers.timeline.barrier(module, module.first_op(block)?)
        };
        let dynamic = module.element_count(module.type_of(value)).is_none().then(|| module.type_of(value));
        Some(Key { barrier, element: memref.element, space: memref.space, dynamic })
    }

    pub fn is_static(self) -> bool {
        self.dynamic.is_none()
    }
}

pub(crate) struct Cell {
    /// The base whose memory it is: the first tenant, the largest, or one that is no allocation.
    pub root: BaseId,
    pub tenants: List<Tenant>,
    /// For a static allocation, which can move and grow: the op before which it will stand.
    pub home: Option<Op>,
    pub(super) key: Key,
    /// The number of its key among those of the plan.
    pub(super) pool: usize,
    /// The number of elements; zero if that is dynamic.
    pub(super) count: u64,
    pub(super) bytes: f64,
    /// When its last tenant dies.
    pub(super) release: Time,
    /// The op from which its root is needed again.
    pub(super) deadline: Option<Op>,
    /// A tenant has moved into a join or a result, which keeps the memory.
    pub(super) is_closed: bool,
    pub(super) stay: Stay,
}

/// The tenants since the cell was last free, each of which took over from the one before.
#[derive(Clone, Copy)]
pub(super) struct Stay {
    /// The place of the first in `Cell::tenants`.
    pub first: usize,
    /// The bytes of the largest.
    pub bytes: f64,
}

impl Cell {
    pub(super) fn admits(&self, module: &Module, buffers: &Buffers, tenant: Tenant) -> bool {
        let (timeline, root) = (&buffers.timeline, buffers.base(self.root).value);
        let count = tenant.count;
        let is_visible = || match self.home {
            Some(home) => common_home(module, home, tenant.anchor) == home,
            None => timeline.is_visible(module, root, tenant.anchor),
        };
        if buffers.group(tenant.base).flows {
            let block = self.home.map_or_else(|| module.defining_block(root), |home| module.block_of(home));
            return self.deadline.is_none()
                && count == self.count
                && is_visible()
                && timeline.runs_once_within(module, tenant.anchor, block)
                && buffers.keeps_results_owned_jointly(module, self.root, tenant.base);
        }
        let is_flexible = self.home.is_some() && !self.is_closed;
        (is_flexible || (count <= self.count && is_visible()))
            && self.deadline.is_none_or(|deadline| self.leaves_by(module, buffers, tenant, deadline))
    }

    fn leaves_by(&self, module: &Module, buffers: &Buffers, tenant: Tenant, deadline: Op) -> bool {
        let due = buffers.timeline.of(deadline);
        tenant.release < due.start
            || (tenant.release == due.end
                && tenant.anchor != deadline
                && buffers.is_touched(tenant.base, due.start..=due.start)
                && buffers.overlays(module, deadline, tenant.base, self.root, |a, b| buffers.are_in_step(module, a, b)))
    }

    pub(super) fn admit(&mut self, module: &Module, buffers: &Buffers, tenant: Tenant) {
        if self.release < tenant.arrival {
            self.stay = Stay { first: self.tenants.len(), bytes: 0.0 };
        }
        self.stay.bytes = self.stay.bytes.max(tenant.bytes);
        if tenant.count > self.count {
            (self.root, self.count, self.bytes) = (tenant.base, tenant.count, tenant.bytes);
        }
        self.home = self.home.map(|home| common_home(module, home, tenant.anchor));
        self.release = self.release.max(tenant.release);
        self.is_closed |= buffers.group(tenant.base).flows;
        self.tenants.push(tenant);
    }

    /// Its tenants and its root, which may be one of them.
    pub fn members(&self) -> impl Iterator<Item = BaseId> {
        self.tenants.iter().map(|tenant| tenant.base).chain([self.root])
    }

    /// Whether its present tenants would fit in less, and could leave.
    pub(super) fn is_underused(&self) -> bool {
        self.key.is_static() && self.stay.bytes < self.bytes && !self.is_closed && self.deadline.is_none()
    }

    /// Whether the function holds its memory from entry to exit anyway.
    pub fn is_lent(&self, buffers: &Buffers) -> bool {
        matches!(buffers.base(self.root).kind, Kind::Param(_))
    }
}

pub(super) fn count_of(module: &Module, buffers: &Buffers, base: BaseId) -> u64 {
    module.element_count(module.type_of(buffers.base(base).value)).unwrap_or(0)
}

/// The last op, no later than `home`, before which a definition is visible at `user` too.
fn common_home(module: &Module, home: Op, user: Op) -> Op {
    if module.block_of(home) == module.block_of(user) {
        return home;
    }
    let user_blocks = || {
        std::iter::once(user)
            .chain(module.ancestors(user))
            .filter(|&op| module.parent_op(op).is_some())
            .map(|op| module.block_of(op))
    };
    let candidates = std::iter::once(home).chain(module.ancestors(home)).filter(|&op| module.parent_op(op).is_some());
    let mut homes = candidates.filter_map(|outer| {
        let block = module.block_of(outer);
        let region = module.region_of(block);
        let (other, entry) =
            (user_blocks().find(|&other| module.region_of(other) == region)?, module.blocks(region)[0]);
        if other == block || block == entry { Some(outer) } else { module.last_op(entry) }
    });
    homes.next().unwrap_or(home)
}
