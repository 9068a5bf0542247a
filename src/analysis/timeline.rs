//! The ops of one function on a line, in an order in which they can run.

use crate::dialect::Role;
use crate::ir::{Block, Def, Map, Module, Op, Region, RegionKind, Set, Value};

pub(crate) type Time = u32;

/// From the start of an op to the end of its regions. Both ends are included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Interval {
    pub start: Time,
    pub end: Time,
}

impl Interval {
    pub fn contains(self, time: Time) -> bool {
        self.start <= time && time <= self.end
    }
}

pub(crate) struct Timeline {
    pub function: Op,
    /// Definitions come before uses, except in blocks that nothing reaches.
    pub ops: Vec<Op>,
    intervals: Map<Op, Interval>,
    /// For each block that may lie on a cycle of branches, a stretch that holds the whole cycle.
    cycles: Map<Block, Interval>,
    region_ends: Map<Region, Time>,
    now: Time,
}

impl Timeline {
    pub fn new(module: &Module, function: Op) -> Timeline {
        let (intervals, cycles, region_ends) = Default::default();
        let mut timeline = Timeline { function, ops: Vec::new(), intervals, cycles, region_ends, now: 0 };
        timeline.number(module, function);
        timeline
    }

    /// Recurses over the nesting of regions, which the parser limits.
    fn number(&mut self, module: &Module, op: Op) {
        let start = self.now;
        self.now += 1;
        for &region in module.regions(op) {
            match module.blocks(region) {
                [] => {}
                &[block] => self.number_block(module, block),
                blocks => self.number_graph(module, blocks),
            }
            if module.role(op) == Role::Conditional {
                self.region_ends.insert(region, self.now - 1);
            }
        }
        self.intervals.insert(op, Interval { start, end: self.now - 1 });
    }

    fn number_block(&mut self, module: &Module, block: Block) {
        // The block's arguments take a moment of their own.
        self.now += 1;
        for op in module.ops_in(block) {
            self.ops.push(op);
            self.number(module, op);
        }
    }

    fn number_graph(&mut self, module: &Module, blocks: &[Block]) {
        let order = reverse_postorder(module, blocks);
        let (mut starts, mut cycles) = (Map::default(), Vec::<Interval>::new());
        for &block in &order {
            starts.insert(block, self.now);
            self.number_block(module, block);
            if let Some(&(mut start)) = successors(module, block).iter().filter_map(|next| starts.get(next)).min() {
                while let Some(inner) = cycles.pop_if(|cycle| cycle.end >= start) {
                    start = start.min(inner.start);
                }
                cycles.push(Interval { start, end: self.now - 1 });
            }
        }
        for (block, start) in starts {
            let next = cycles.get(cycles.partition_point(|cycle| cycle.end < start));
            self.cycles.extend(next.filter(|cycle| cycle.contains(start)).map(|&cycle| (block, cycle)));
        }
    }

    pub fn of(&self, op: Op) -> Interval {
        self.intervals[&op]
    }

    /// When the op starts; None for one that was made after the timeline.
    pub fn start(&self, op: Op) -> Option<Time> {
        self.intervals.get(&op).map(|interval| interval.start)
    }

    /// Records that `op` now stands right before `anchor`.
    pub fn moved_before(&mut self, op: Op, anchor: Op) {
        let time = self.of(anchor).start - 1;
        self.intervals.insert(op, Interval { start: time, end: time });
    }

    pub fn defined_at(&self, module: &Module, value: Value) -> Time {
        match module.def(value) {
            Def::Result(op, _) => self.of(op).end,
            Def::Argument(block, _) => module.first_op(block).map_or(0, |op| self.of(op).start - 1),
        }
    }

    pub fn cycle(&self, block: Block) -> Option<Interval> {
        self.cycles.get(&block).copied()
    }

    /// The last moment that can follow `block` before the op around it ends or starts again.
    pub fn horizon(&self, module: &Module, block: Block) -> Time {
        let owner = module.block_owner(block);
        match module.last_op(block) {
            Some(last) if owner == self.function && module.successors(last).is_empty() => self.of(last).end,
            _ => self.region_ends.get(&module.region_of(block)).copied().unwrap_or(self.of(owner).end),
        }
    }

    /// `op` and the ops around it, up to but without the function.
    pub fn outwards<'a>(&self, module: &'a Module, op: Op) -> impl Iterator<Item = Op> + 'a {
        let function = self.function;
        std::iter::once(op).chain(module.ancestors(op)).take_while(move |&op| op != function)
    }

    /// The time in which `op` may run, again and again, for one execution of what is defined in `home`.
    pub fn repeats_within(&self, module: &Module, op: Op, home: Block) -> Interval {
        let mut stretch = self.of(op);
        for inner in self.outwards(module, op) {
            if inner != op && module.region_kind(inner) != RegionKind::Once {
                stretch = self.of(inner);
            }
            let block = module.block_of(inner);
            if block == home {
                break;
            }
            stretch = self.cycle(block).unwrap_or(stretch);
            if module.region_of(block) == module.region_of(home) {
                break;
            }
        }
        stretch
    }

    /// Whether `op` runs at most once for each execution of what is defined in `home`.
    pub fn runs_once_within(&self, module: &Module, op: Op, home: Block) -> bool {
        self.repeats_within(module, op, home) == self.of(op)
    }

    /// The innermost op around `op` that buffers must not be shared across: a parallel or unknown
    /// region's owner, or the function.
    pub fn barrier(&self, module: &Module, op: Op) -> Op {
        let is_barrier = |&op: &Op| !matches!(module.region_kind(op), RegionKind::Once | RegionKind::Repeat);
        module.ancestors(op).find(is_barrier).unwrap_or(self.function)
    }

    /// Whether `value` can be used right before `op`. May say no for a dominator in a graph of blocks.
    pub fn is_visible(&self, module: &Module, value: Value, op: Op) -> bool {
        let home = module.defining_block(value);
        self.outwards(module, op).any(|outer| {
            let block = module.block_of(outer);
            match module.def(value) {
                Def::Result(def, _) if block == home => {
                    self.start(def).is_some_and(|start| start < self.of(outer).start)
                }
                _ => block == home || module.blocks(module.region_of(block))[0] == home,
            }
        })
    }
}

fn successors(module: &Module, block: Block) -> &[Block] {
    module.last_op(block).map_or(&[], |last| module.successors(last))
}

/// Blocks that the entry does not reach come last.
fn reverse_postorder(module: &Module, blocks: &[Block]) -> Vec<Block> {
    let (mut order, mut seen) = (Vec::new(), Set::default());
    for &root in blocks {
        let first = order.len();
        let mut pending = Vec::from_iter(seen.insert(root).then_some((root, 0)));
        while let Some((block, visited)) = pending.pop() {
            match successors(module, block).iter().nth_back(visited) {
                Some(&next) => {
                    pending.push((block, visited + 1));
                    pending.extend(seen.insert(next).then_some((next, 0)));
                }
                None => order.push(block),
            }
        }
        order[first..].reverse();
    }
    order
}
