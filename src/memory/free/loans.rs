//! Which bases borrow from which, and so how long each must live.

use std::ops::RangeInclusive;

use super::blocks::{Blocks, LiveIn};
use crate::analysis::buffers::{BaseId, Buffers};
use crate::analysis::timeline::{Interval, Time};
use crate::ir::{Block, List, Map, Module, Op, Set};

/// How many borrowers one question may look at. Past that, the base counts as in use.
const BORROWER_LIMIT: usize = 64;

pub(super) struct Loans {
    /// Per base, its definition and then its uses. A block's arguments are defined by its owner.
    uses: Vec<Vec<(Time, Op)>>,
    lenders: Vec<List<BaseId>>,
    borrowers: Vec<List<BaseId>>,
    pairs: Set<(BaseId, BaseId)>,
}

impl Loans {
    pub fn new(module: &Module, buffers: &Buffers) -> Loans {
        let count = buffers.bases.len();
        let mut uses = vec![Vec::new(); count];
        for id in buffers.ids().skip(1) {
            let value = buffers.base(id).value;
            uses[id as usize].push((buffers.timeline.defined_at(module, value), module.definer(value)));
        }
        for id in buffers.ids().filter(|&id| buffers.family(id).is_exposed && buffers.base(id).origin.fresh) {
            uses[id as usize].extend(unseen_uses(module, buffers, id));
        }
        for &op in &buffers.timeline.ops {
            for base in module.operands(op).iter().filter_map(|&value| buffers.base_of(value)) {
                uses[base as usize].push((buffers.timeline.of(op).start, op));
            }
        }
        uses.iter_mut().for_each(|uses| uses.sort_by_key(|&(time, _)| time));
        Loans { uses, lenders: vec![List::new(); count], borrowers: vec![List::new(); count], pairs: Set::default() }
    }

    pub fn count(&self) -> usize {
        self.pairs.len()
    }

    pub fn lend(&mut self, lender: BaseId, borrower: BaseId) {
        if lender != borrower && self.pairs.insert((lender, borrower)) {
            self.lenders[borrower as usize].push(lender);
            self.borrowers[lender as usize].push(borrower);
        }
    }

    pub fn lenders(&self, base: BaseId) -> &[BaseId] {
        &self.lenders[base as usize]
    }

    fn uses_in(&self, base: BaseId, times: &RangeInclusive<Time>) -> &[(Time, Op)] {
        let uses = &self.uses[base as usize];
        let uses = &uses[uses.partition_point(|(time, _)| time < times.start())..];
        &uses[..uses.partition_point(|(time, _)| time <= times.end())]
    }

    pub fn is_used(&self, base: BaseId, times: RangeInclusive<Time>) -> bool {
        !self.uses_in(base, &times).is_empty()
    }

    /// Visits the base and all that borrow from it, directly or not, but none behind one for which
    /// `visit` says no.
    fn walk(&self, base: BaseId, mut visit: impl FnMut(BaseId) -> bool) {
        let (mut pending, mut seen) = (List::from_elem(base, 1), Set::default());
        while let Some(next) = pending.pop() {
            if visit(next) {
                let borrowers = self.borrowers[next as usize].iter();
                pending.extend(borrowers.filter(|&&borrower| borrower != base && seen.insert(borrower)).copied());
            }
        }
    }

    /// Whether a borrower that is not defined inside the op at `op` is used from its start until `end`.
    pub fn is_lent_during(&self, base: BaseId, op: Interval, end: Time) -> bool {
        let (mut visited, mut is_lent) = (0, false);
        self.walk(base, |next| {
            let defined = self.uses[next as usize][0].0;
            let is_outer = next != base && !(op.start < defined && defined < op.end);
            visited += 1;
            is_lent |= visited > BORROWER_LIMIT || (is_outer && self.is_used(next, op.start..=end));
            !is_lent && (next == base || is_outer)
        });
        is_lent
    }

    /// The last use in `block` of the base or a borrower. Asking about later bases first keeps it quick.
    pub fn last_use(&self, base: BaseId, block: Interval, known: &mut LastUses) -> Option<(Time, Op)> {
        let mut last = None;
        self.walk(base, |next| {
            let found = known.get(&(next, block.start));
            let own = || self.uses_in(next, &(block.start..=block.end)).last().copied();
            last = last.max(found.copied().unwrap_or_else(own));
            found.is_none()
        });
        if !self.borrowers[base as usize].is_empty() {
            known.insert((base, block.start), last);
        }
        last
    }

    /// The blocks at whose start a base that is held from `home` on is still needed.
    pub fn live_in(&self, base: BaseId, home: Block, blocks: &Blocks) -> LiveIn {
        let mut times: Vec<Time> = Vec::new();
        if blocks.has_branches() {
            self.walk(base, |next| {
                times.extend(self.uses[next as usize].iter().map(|&(time, _)| time));
                true
            });
        }
        blocks.live_in(home, &times)
    }
}

/// Unknown code may use an exposed base until the program freed it, or else for as long as it can be named.
fn unseen_uses(module: &Module, buffers: &Buffers, base: BaseId) -> Vec<(Time, Op)> {
    let (timeline, home) = (&buffers.timeline, module.defining_block(buffers.base(base).value));
    let was_freed = |op: Op| {
        module.is_keep_alive(op) && module.block_of(op) == home && buffers.base_of(module.operand(op, 0)) == Some(base)
    };
    if buffers.all_touches(base).next_back().is_some_and(|touch| was_freed(touch.op)) {
        return Vec::new();
    }
    let mut ends: Vec<Op> =
        module.blocks(module.region_of(home)).iter().filter_map(|&block| module.last_op(block)).collect();
    ends.sort_by_key(|&end| timeline.of(end).start);
    let mut dominated: Set<Block> = Set::default();
    ends.retain(|&end| {
        let block: Block = module.block_of(end);
        (block == home || timeline.dominator(block).is_some_and(|above| dominated.contains(&above)))
            && dominated.insert(block)
    });
    ends.into_iter().filter_map(|end| Some((timeline.of(end).start, module.prev_op(end)?))).collect()
}

pub(super) type LastUses = Map<(BaseId, Time), Option<(Time, Op)>>;
