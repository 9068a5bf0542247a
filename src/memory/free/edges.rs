//! The places where buffers become joins or results, and the graph of a region's blocks.

use std::ops::Range;

use crate::analysis::timeline::{Interval, Time, Timeline};
use crate::dialect::Role;
use crate::ir::{Block, List, Map, Module, Op, Region, Use};

/// The entry into a loop, a yield, a return, or the way to one successor of a branch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Edge {
    pub op: Op,
    pub successor: usize,
}

impl Edge {
    pub fn all(module: &Module, op: Op) -> impl Iterator<Item = Edge> + use<> {
        let count = match module.role(op) {
            Role::Loop(_) => usize::from(!module.loop_inits(op).is_empty()),
            Role::Return | Role::Condition => 1,
            _ if module.is_yield(op) => 1,
            _ => module.successors(op).len(),
        };
        (0..count).map(move |successor| Edge { op, successor })
    }

    pub fn target(self, module: &Module) -> Option<Block> {
        module.successors(self.op).get(self.successor).copied()
    }

    pub fn operands(self, module: &Module) -> Range<usize> {
        match module.role(self.op) {
            Role::Loop(_) => module.loop_inits(self.op),
            Role::Branch => module.successor_operands(self.op, self.successor),
            Role::Condition => 1..module.operands(self.op).len(),
            _ if self.target(module).is_some() => 0..0,
            _ => 0..module.operands(self.op).len(),
        }
    }

    pub fn uses(self, module: &Module) -> impl Iterator<Item = Use> + use<> {
        self.operands(module).map(move |index| Use::new(self.op, index))
    }
}

/// From the block's arguments to the end of its last op.
pub(super) fn block_interval(module: &Module, timeline: &Timeline, block: Block) -> Interval {
    let start = module.first_op(block).map_or(Time::MAX, |op| timeline.of(op).start - 1);
    Interval { start, end: module.last_op(block).map_or(0, |op| timeline.of(op).end) }
}

/// The blocks of a region that its entry reaches.
pub(super) struct Blocks {
    /// In the order of time.
    pub reached: List<(Interval, Block)>,
    predecessors: Map<Block, List<Block>>,
    /// When each block's immediate dominator starts.
    dominator_starts: Map<Block, Time>,
}

impl Blocks {
    pub fn new(module: &Module, timeline: &Timeline, region: Region) -> Blocks {
        let all = module.blocks(region);
        let interval = |block: Block| block_interval(module, timeline, block);
        let mut blocks =
            Blocks { reached: List::new(), predecessors: Map::default(), dominator_starts: Map::default() };
        blocks.reached.extend(all.first().map(|&entry| (interval(entry), entry)));
        if all.len() > 1 {
            for &block in all {
                for &next in module.last_op(block).map_or(&[][..], |last| module.successors(last)) {
                    blocks.predecessors.entry(next).or_default().push(block);
                }
            }

            for &block in &all[1..] {
                if let Some(dominator) = timeline.dominator(block) {
                    blocks.dominator_starts.insert(block, interval(dominator).start);
                    blocks.reached.push((interval(block), block));
                }
            }
            blocks.reached.sort_by_key(|(interval, _)| interval.start);
        }
        blocks
    }

    pub fn predecessors(&self, block: Block) -> &[Block] {
        self.predecessors.get(&block).map_or(&[], |blocks| blocks)
    }

    pub fn at(&self, time: Time) -> Option<Block> {
        let found = self.reached.get(self.reached.partition_point(|(interval, _)| interval.end < time))?;
        found.0.contains(time).then_some(found.1)
    }

    /// Whether a block that starts at `start`, and dominates a predecessor of `target`, strictly
    /// dominates `target`. It and the immediate dominator lie on one chain, so their order decides.
    pub fn dominates(&self, start: Time, target: Block) -> bool {
        self.dominator_starts.get(&target).is_some_and(|&dominator| start <= dominator)
    }
}
