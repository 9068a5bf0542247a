//! The places where buffers become joins or results.

use std::ops::Range;

use crate::analysis::timeline::{Interval, Time, Timeline};
use crate::dialect::Role;
use crate::ir::{Block, Module, Op, Use};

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
