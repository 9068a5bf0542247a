//! One piece of memory, and the live ranges that it can hold.

use crate::analysis::buffers::{BaseId, Buffers};
use crate::analysis::timeline::Time;
use crate::ir::{Attr, Layout, List, Module, Op, Type, Value};
use crate::memory::pressure::Reservation;

/// An allocation, from its first use to its last.
#[derive(Clone, Copy)]
pub(crate) struct LiveRange {
    pub base: BaseId,
    /// The op of the allocation's block that first touches it.
    pub anchor: Op,
    /// When that starts.
    pub(super) start: Time,
    pub end: Time,
    /// The number of elements; zero if that is dynamic.
    pub(super) count: u64,
    pub(super) bytes: f64,
    /// What a buffer of its own would hold: throughout a loop, if it would be hoisted out of that.
    pub(super) needed: Reservation,
    /// How often that buffer would be allocated in one call.
    pub(super) runs: f64,
}

/// Storages and ranges can meet only if they have the same key.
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

pub(crate) struct Storage {
    /// The base whose memory it is: the first range, the largest, or one that is no allocation.
    pub root: BaseId,
    pub ranges: List<LiveRange>,
    /// For a static allocation, which can move and grow: the op before which it will stand.
    pub position: Option<Op>,
    pub(super) key: Key,
    /// The number of its key among those of the plan.
    pub(super) pool: usize,
    /// The number of elements; zero if that is dynamic.
    pub(super) count: u64,
    pub(super) bytes: f64,
    /// When its last range dies.
    pub(super) release: Time,
    /// The op from which its root is needed again.
    pub(super) deadline: Option<Op>,
    /// A range has become a join or a result, which keeps the memory.
    pub(super) is_closed: bool,
    pub(super) bundle: Bundle,
    /// What it adds to the bytes that the function holds. None for a parameter.
    pub(super) reserved: Option<Reservation>,
}

/// The ranges since the storage was last free, each coalesced with the one before.
#[derive(Clone, Copy)]
pub(super) struct Bundle {
    /// The place of the first in `Storage::ranges`.
    pub first: usize,
    /// The bytes of the largest.
    pub bytes: f64,
}

impl Storage {
    pub(super) fn can_hold(&self, module: &Module, buffers: &Buffers, range: LiveRange) -> bool {
        let (timeline, root) = (&buffers.timeline, buffers.base(self.root).value);
        let count = range.count;
        let is_visible = || match self.position {
            Some(position) => common_dominator(module, position, range.anchor) == position,
            None => timeline.is_visible(module, root, range.anchor),
        };
        if buffers.group(range.base).flows {
            let block = self.position.map_or_else(|| module.defining_block(root), |position| module.block_of(position));
            return self.deadline.is_none()
                && count == self.count
                && is_visible()
                && timeline.runs_once_within(module, range.anchor, block)
                && buffers.keeps_results_owned_jointly(module, self.root, range.base);
        }
        let is_flexible = self.position.is_some() && !self.is_closed;
        (is_flexible || (count <= self.count && is_visible()))
            && self.deadline.is_none_or(|deadline| self.ends_by(module, buffers, range, deadline))
    }

    fn ends_by(&self, module: &Module, buffers: &Buffers, range: LiveRange, deadline: Op) -> bool {
        let due = buffers.timeline.of(deadline);
        range.end < due.start
            || (range.end == due.end
                && range.anchor != deadline
                && buffers.is_touched(range.base, due.start..=due.start)
                && buffers.overlays(module, deadline, range.base, self.root, |a, b| buffers.are_in_step(module, a, b)))
    }

    pub(super) fn push(&mut self, module: &Module, buffers: &Buffers, range: LiveRange) {
        if self.release < range.start {
            self.bundle = Bundle { first: self.ranges.len(), bytes: 0.0 };
        }
        self.bundle.bytes = self.bundle.bytes.max(range.bytes);
        if range.count > self.count {
            (self.root, self.count, self.bytes) = (range.base, range.count, range.bytes);
        }
        self.position = self.position.map(|position| common_dominator(module, position, range.anchor));
        self.release = self.release.max(range.end);
        self.is_closed |= buffers.group(range.base).flows;
        self.ranges.push(range);
    }

    /// Its ranges and its root, which may be one of them.
    pub fn members(&self) -> impl Iterator<Item = BaseId> {
        self.ranges.iter().map(|range| range.base).chain([self.root])
    }

    /// Whether its present ranges would fit in less, and could be evicted.
    pub(super) fn is_underused(&self) -> bool {
        self.key.is_static() && self.bundle.bytes < self.bytes && !self.is_closed && self.deadline.is_none()
    }
}

pub(super) fn count_of(module: &Module, buffers: &Buffers, base: BaseId) -> u64 {
    module.element_count(module.type_of(buffers.base(base).value)).unwrap_or(0)
}

/// The last op, no later than `position`, before which a definition is visible at `user` too.
fn common_dominator(module: &Module, position: Op, user: Op) -> Op {
    if module.block_of(position) == module.block_of(user) {
        return position;
    }
    let user_blocks = || {
        std::iter::once(user)
            .chain(module.ancestors(user))
            .filter(|&op| module.parent_op(op).is_some())
            .map(|op| module.block_of(op))
    };
    let candidates =
        std::iter::once(position).chain(module.ancestors(position)).filter(|&op| module.parent_op(op).is_some());
    let mut positions = candidates.filter_map(|outer| {
        let block = module.block_of(outer);
        let region = module.region_of(block);
        let (other, entry) =
            (user_blocks().find(|&other| module.region_of(other) == region)?, module.blocks(region)[0]);
        if other == block || block == entry { Some(outer) } else { module.last_op(entry) }
    });
    positions.next().unwrap_or(position)
}
