//! How values and control pass through loops, conditionals and branches.
//!
//! A *join* is a value that stands for one of several operands: a block argument, or the result of
//! a loop, conditional, scope or select.

use std::ops::Range;

use super::role::{Loop, Role};
use crate::ir::{Block, Def, List, Module, Op, Region, RegionKind, Use, Value};

impl Module {
    /// How `op` runs its regions.
    pub fn region_kind(&self, op: Op) -> RegionKind {
        match self.role(op) {
            Role::Conditional | Role::Scope => RegionKind::Once,
            Role::Loop(Loop::For | Loop::AffineFor | Loop::While) => RegionKind::Repeat,
            Role::Loop(Loop::Forall | Loop::Parallel) | Role::Structured(_) | Role::Guarded => RegionKind::Parallel,
            Role::Described => self.description(op).map_or(RegionKind::Unknown, |described| described.regions),
            _ => RegionKind::Unknown,
        }
    }

    /// What decides between the two regions of an `scf.if`.
    pub fn if_condition(&self, op: Op) -> Option<Value> {
        (self.op_name(op) == "scf.if").then(|| self.operand(op, 0))
    }

    /// The positions of the initial values of a sequential loop.
    pub fn loop_inits(&self, op: Op) -> Range<usize> {
        let count = self.operands(op).len();
        match self.role(op) {
            Role::Loop(Loop::While) => 0..count,
            Role::Loop(Loop::For | Loop::AffineFor) => count - self.results(op).len()..count,
            _ => count..count,
        }
    }

    /// The positions of the operands that a branch passes to its successor number `index`.
    pub fn successor_operands(&self, branch: Op, index: usize) -> Range<usize> {
        let successors = self.successors(branch);
        let passed_from_here: usize = successors[index..].iter().map(|&block| self.args(block).len()).sum();
        let start = self.operands(branch).len() - passed_from_here;
        start..start + self.args(successors[index]).len()
    }

    /// Whether the op hands its operands back to the op around it.
    pub fn is_yield(&self, op: Op) -> bool {
        match self.role(op) {
            Role::Described => self.description(op).is_some_and(|described| described.yields),
            role => role == Role::Yield,
        }
    }

    /// The ops that leave `region` for its owner.
    pub fn exits(&self, region: Region) -> impl Iterator<Item = Op> + '_ {
        self.blocks(region).iter().filter_map(|&block| self.last_op(block)).filter(|&op| self.successors(op).is_empty())
    }

    /// The joins that the operand `at` may become.
    pub fn flow_targets(&self, at: Use) -> List<Value> {
        let (op, index) = (at.op, at.index());
        let arg =
            |owner: Op, region: usize, index: usize| self.args(self.entry_block(owner, region)?).get(index).copied();
        let result = |owner: Op, index: usize| self.results(owner).get(index).copied();
        let carried = |owner: Op, index: usize| [arg(owner, 0, index + 1), result(owner, index)];
        let owner = self.parent_op(op).unwrap_or(op);
        let targets = match self.role(op) {
            Role::Select if index > 0 => [result(op, 0), None],
            Role::Loop(Loop::While) => [arg(op, 0, index), None],
            Role::Loop(_) if self.loop_inits(op).contains(&index) => carried(op, index - self.loop_inits(op).start),
            Role::Condition if index > 0 => [arg(owner, 1, index - 1), result(owner, index - 1)],
            Role::Branch => {
                let target = self.successors(op).iter().enumerate().find_map(|(successor, &block)| {
                    let passed = self.successor_operands(op, successor);
                    passed.contains(&index).then(|| self.args(block)[index - passed.start])
                });
                [target, None]
            }
            _ if self.is_yield(op) => match self.role(owner) {
                Role::Loop(Loop::While) => [arg(owner, 0, index), None],
                Role::Loop(Loop::For | Loop::AffineFor) => carried(owner, index),
                _ if self.region_kind(owner) == RegionKind::Once => [result(owner, index), None],
                _ => [None, None],
            },
            _ => [None, None],
        };
        targets.into_iter().flatten().collect()
    }

    /// The operands that `value` may stand for, or None if it is no join. For the argument of a
    /// block that is not an entry, `incoming` gives the branches to that block.
    pub fn flow_sources(&self, value: Value, incoming: &Incoming) -> Option<List<Use>> {
        let yields = |owner: Op, region: usize, index: usize| {
            self.exits(self.regions(owner)[region]).map(move |exit| Use::new(exit, index))
        };
        let carried = |owner: Op, region: usize, index: usize| {
            std::iter::once(Use::new(owner, self.loop_inits(owner).start + index))
                .chain(yields(owner, region, index))
                .collect()
        };
        match self.def(value) {
            Def::Result(op, index) => match (self.role(op), index as usize) {
                (Role::Select, _) => Some(List::from_slice(&[Use::new(op, 1), Use::new(op, 2)])),
                (Role::Loop(Loop::While), index) => Some(yields(op, 0, index + 1).collect()),
                (Role::Loop(Loop::For | Loop::AffineFor), index) => Some(carried(op, 0, index)),
                (_, index) if self.region_kind(op) == RegionKind::Once && !self.regions(op).is_empty() => {
                    let sources: List<Use> =
                        (0..self.regions(op).len()).flat_map(|region| yields(op, region, index)).collect();
                    sources
                        .iter()
                        .all(|at| self.is_yield(at.op) && at.index() < self.operands(at.op).len())
                        .then_some(sources)
                }
                _ => None,
            },
            Def::Argument(block, index) => {
                let (owner, index) = (self.block_owner(block), index as usize);
                if self.blocks(self.region_of(block))[0] != block {
                    let source = |&(branch, successor): &(Op, usize)| {
                        (self.role(branch) == Role::Branch)
                            .then(|| Use::new(branch, self.successor_operands(branch, successor).start + index))
                    };
                    return incoming.of(block).iter().map(source).collect();
                }
                match self.role(owner) {
                    Role::Loop(Loop::While) if self.entry_block(owner, 0) == Some(block) => {
                        Some(carried(owner, 1, index))
                    }
                    Role::Loop(Loop::While) => Some(yields(owner, 0, index + 1).collect()),
                    Role::Loop(Loop::For | Loop::AffineFor) if index > 0 => Some(carried(owner, 0, index - 1)),
                    _ => None,
                }
            }
        }
    }

    /// The argument of a loop's body under which the value that enters as `join` arrives there.
    pub fn carried_as(&self, join: Value) -> Option<Value> {
        let Def::Argument(block, _) = self.def(join) else { return None };
        let owner = self.block_owner(block);
        match self.role(owner) {
            Role::Loop(Loop::For | Loop::AffineFor) => Some(join),
            Role::Loop(Loop::While) => {
                let passed = self
                    .uses(join)
                    .iter()
                    .find(|at| Some(at.op) == self.last_op(block) && self.role(at.op) == Role::Condition)?;
                self.flow_targets(*passed).first().copied()
            }
            _ => None,
        }
    }

    /// Adds an initial value to a sequential loop. Its arguments, results and yields are the
    /// caller's to extend.
    pub fn push_loop_init(&mut self, op: Op, init: Value) {
        self.push_operand(op, init);
        self.resize_last_segment(op, 1);
    }

    /// Accounts for operands that were added to, or removed from, the op's last group.
    pub fn resize_last_segment(&mut self, op: Op, change: isize) {
        let mut sizes: List<usize> =
            self.ints_attr(op, "operandSegmentSizes").iter().map(|&size| size as usize).collect();
        if let Some(last) = sizes.last_mut() {
            *last = last.saturating_add_signed(change);
            self.set_segments(op, &sizes);
        }
    }

    /// How many times a loop's body runs, where its bounds are constants.
    pub fn constant_trip_count(&self, op: Op, constant: impl Fn(Value) -> Option<i64>) -> Option<u64> {
        let bound = |name: &str| match &self.as_map(self.attr(op, name)?)?.results[..] {
            [expr] => expr.evaluate(&[], &[]),
            _ => None,
        };
        let operand = |index: usize| constant(self.operand(op, index));
        let (lower, upper, step) = match self.role(op) {
            Role::Loop(Loop::For) => (operand(0)?, operand(1)?, operand(2)?),
            Role::Loop(Loop::AffineFor) => {
                (bound("lowerBoundMap")?, bound("upperBoundMap")?, self.int_attr(op, "step")?)
            }
            _ => return None,
        };
        let distance = upper.checked_sub(lower)?.max(0) as u64;
        (step > 0).then(|| distance.div_ceil(step as u64))
    }
}

/// Per block, the branches to it, each with the number of the successor. The operands that a
/// branch passes follow from its successors' arguments, so branches carry no segment sizes.
#[derive(Default)]
pub(crate) struct Incoming(crate::ir::Map<Block, List<(Op, usize)>>);

impl Incoming {
    /// From all the ops of a function.
    pub fn among(module: &Module, ops: &[Op]) -> Incoming {
        let mut incoming = Incoming::default();
        for &op in ops {
            for (index, &block) in module.successors(op).iter().enumerate() {
                incoming.0.entry(block).or_default().push((op, index));
            }
        }
        incoming
    }

    pub fn of(&self, block: Block) -> &[(Op, usize)] {
        self.0.get(&block).map_or(&[], |branches| branches)
    }
}
