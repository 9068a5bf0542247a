//! When a group of buffers is in use.

use std::ops::RangeInclusive;

use super::{BaseId, Buffers, Touch};
use crate::analysis::timeline::{Interval, Time};
use crate::dialect::Role;
use crate::ir::{Module, Op, RegionKind};

/// How many touches one query may look at. Past that, it gives the safe answer.
const SCAN_LIMIT: usize = 256;

impl Buffers<'_> {
    /// The touches of the base's group by ops that start in `times`.
    pub fn touches(&self, base: BaseId, times: RangeInclusive<Time>) -> impl DoubleEndedIterator<Item = Touch> + '_ {
        let bound = |time: Time| Touch { time, op: Op::from_u32(0), operand: 0 };
        let (start, end) = (*times.start(), times.end().saturating_add(1));
        self.group(base).touches.range(bound(start)..bound(end.max(start))).copied()
    }

    pub fn all_touches(&self, base: BaseId) -> impl DoubleEndedIterator<Item = Touch> + '_ {
        self.group(base).touches.iter().copied()
    }

    pub fn is_touched(&self, base: BaseId, times: RangeInclusive<Time>) -> bool {
        self.touches(base, times).next().is_some()
    }

    /// Whether `holds` for every touch in `times`.
    pub fn every_touch(&self, base: BaseId, times: RangeInclusive<Time>, mut holds: impl FnMut(Touch) -> bool) -> bool {
        // Counting is far quicker than testing, but most queries end at their first touch.
        let mut touches = self.touches(base, times.clone());
        touches.next().is_none_or(|first| {
            holds(first) && self.touches(base, times).nth(SCAN_LIMIT).is_none() && touches.all(holds)
        })
    }

    /// Whether the group may be written in `times`, directly or through a join that takes it over.
    pub fn may_change(&self, module: &Module, base: BaseId, times: RangeInclusive<Time>) -> bool {
        !self.every_touch(base, times, |touch| {
            !self.access(module, touch).writes && touch.at().is_some_and(|at| module.flow_targets(at).is_empty())
        })
    }

    /// Whether the group may be touched once `op` has ended.
    pub fn is_live_after(&self, module: &Module, base: BaseId, op: Op) -> bool {
        self.is_live_from(module, base, op, self.timeline.of(op).end)
    }

    pub(super) fn is_live_from(&self, module: &Module, base: BaseId, op: Op, time: Time) -> bool {
        self.group(base).outlives || self.is_touched_from(module, base, op, time)
    }

    /// Whether some path from the moment `time` of `op` reaches a touch before a new definition.
    pub fn is_touched_from(&self, module: &Module, base: BaseId, op: Op, mut time: Time) -> bool {
        let group = self.group(base);
        let Some((defined, home, _)) = group.defined else { return true };
        for inner in self.timeline.outwards(module, op) {
            let (block, interval) = (module.block_of(inner), self.timeline.of(inner));
            if inner != op {
                // A loop uses its operands on entry; any other op, for as long as it runs.
                let first = interval.start + Time::from(matches!(module.role(inner), Role::Loop(_)));
                let repeats = module.region_kind(inner) != RegionKind::Once;
                if repeats && defined <= interval.start && self.is_touched(base, first..=interval.end) {
                    return true;
                }
                time = interval.end;
            }
            let cycle = if group.is_tangled {
                self.timeline.cycle(block)
            } else {
                self.timeline.cycle_without(module, block, home)
            };
            let comes_round = cycle.is_some_and(|cycle| {
                let is_inside = !group.is_tangled
                    && module.region_of(home) != module.region_of(block)
                    && interval.contains(defined);
                !is_inside && self.is_touched(base, cycle.start..=cycle.end)
            });
            let horizon = if cycle.is_some() {
                self.timeline.horizon(module, block)
            } else {
                self.timeline.horizon_ahead(module, block)
            };
            if comes_round || self.is_touched(base, time + 1..=horizon) {
                return true;
            }
        }
        false
    }

    /// The time in which the touch may happen for one definition of the group.
    pub fn reach(&self, module: &Module, base: BaseId, touch: Touch) -> Interval {
        let group = self.group(base);
        let function = self.timeline.function;
        let Some((_, mut home, _)) = group.defined else { return self.timeline.of(function) };
        // The members of a tangled group may hand a buffer round any cycle of branches.
        if group.is_tangled && self.family(base).has_branch {
            home = module.entry_block(function, 0).unwrap_or(home);
        }
        let reach = self.timeline.repeats_within(module, touch.op, home);
        if module.parent_op(touch.op) == Some(function) {
            return reach;
        }
        let mut around = self.timeline.outwards(module, touch.op).skip(1);
        around.find(|&op| matches!(module.role(op), Role::Structured(_))).map_or(reach, |op| {
            let whole = self.timeline.of(op);
            Interval { start: reach.start.min(whole.start), end: reach.end.max(whole.end) }
        })
    }

    /// From the group's first touch to its last, with every loop that it must survive.
    pub fn lifetime(&self, module: &Module, base: BaseId) -> Option<Interval> {
        let (first, last) = self.all_touches(base).next().zip(self.all_touches(base).next_back())?;
        Some(Interval { start: self.reach(module, base, first).start, end: self.reach(module, base, last).end })
    }

    /// The end of its lifetime.
    pub fn release(&self, module: &Module, base: BaseId) -> Option<Time> {
        Some(self.reach(module, base, self.all_touches(base).next_back()?).end)
    }

    /// The op of the base's own block that holds the first touch of its group.
    pub fn first_user(&self, module: &Module, base: BaseId) -> Option<Op> {
        let block = module.defining_block(self.base(base).value);
        module.ancestor_in(block, self.all_touches(base).next()?.op)
    }
}
