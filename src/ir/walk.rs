//! Traversals. None of them recurses.

use smallvec::SmallVec;

use super::ids::{Block, Op};
use super::module::Module;

impl Module {
    pub fn ops_in(&self, block: Block) -> impl Iterator<Item = Op> + Clone + '_ {
        std::iter::successors(self.first_op(block), |&op| self.next_op(op))
    }

    /// The blocks of all the op's regions.
    pub fn blocks_in(&self, op: Op) -> impl DoubleEndedIterator<Item = Block> + '_ {
        self.regions(op).iter().flat_map(|&region| self.blocks(region).iter().copied())
    }

    /// Every op inside `op`, in the order of the text.
    pub fn nested_ops(&self, op: Op) -> Vec<Op> {
        let mut found = Vec::with_capacity(if self.regions(op).is_empty() { 0 } else { 32 });
        self.walk(op, |op| {
            found.push(op);
            true
        });
        found
    }

    /// Visits the ops inside `op` in the order of the text, and those inside each for which `visit` says so.
    pub fn walk(&self, op: Op, mut visit: impl FnMut(Op) -> bool) {
        let heads = |op: Op| self.blocks_in(op).rev().filter_map(|block| self.first_op(block));
        let mut pending: SmallVec<[Op; 16]> = heads(op).collect();
        let mut next = pending.pop();
        while let Some(op) = next {
            next = self.next_op(op);
            if visit(op) && !self.regions(op).is_empty() {
                pending.extend(next.take());
                heads(op).for_each(|head| pending.push(head));
            }
            next = next.or_else(|| pending.pop());
        }
    }

    /// The ops around `op`, innermost first.
    pub fn ancestors(&self, op: Op) -> impl Iterator<Item = Op> + '_ {
        std::iter::successors(self.parent_op(op), |&op| self.parent_op(op))
    }

    /// Whether `inner` is `outer` or lies inside it.
    pub fn contains(&self, outer: Op, inner: Op) -> bool {
        outer == inner || self.ancestors(inner).any(|op| op == outer)
    }

    /// The op of `block` that is `op` or holds it.
    pub fn ancestor_in(&self, block: Block, op: Op) -> Option<Op> {
        std::iter::once(op).chain(self.ancestors(op)).find(|&op| self.ops[op].parent == block.into())
    }
}
