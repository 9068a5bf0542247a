//! The blocks of a function as one tree: each hangs from its dominator, or from the block around it.

use crate::analysis::timeline::Timeline;
use crate::ir::{Block, Map, Module};

/// The least and the greatest number of some blocks, in the preorder of the tree.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Stretch(usize, usize);

impl Stretch {
    pub const EMPTY: Stretch = Stretch(usize::MAX, 0);

    pub fn with(self, other: Stretch) -> Stretch {
        Stretch(self.0.min(other.0), self.1.max(other.1))
    }
}

pub(super) struct BlockTree {
    /// Each block's own number, and that of the last block below it. Unreachable blocks have none.
    subtrees: Map<Block, Stretch>,
}

impl BlockTree {
    /// For the function whose body starts with `entry`.
    pub fn new(module: &Module, timeline: &Timeline, entry: Block) -> BlockTree {
        let mut children: Map<Block, Vec<Block>> = Map::default();
        let blocks = timeline.ops.iter().chain([&timeline.function]).flat_map(|&op| module.blocks_in(op));
        for block in blocks.filter(|&block| block != entry) {
            let is_entry: bool = module.blocks(module.region_of(block))[0] == block;
            let around: Option<Block> = is_entry.then(|| module.block_of(module.block_owner(block)));
            if let Some(parent) = timeline.dominator(block).or(around) {
                children.entry(parent).or_default().push(block);
            }
        }
        let (mut subtrees, mut pending) = (Map::default(), vec![entry]);
        while let Some(&block) = pending.last() {
            let count = subtrees.len();
            subtrees.entry(block).and_modify(|Stretch(_, last)| *last = count - 1).or_insert(Stretch(count, count));
            match children.get_mut(&block).and_then(Vec::pop) {
                Some(child) => pending.push(child),
                None => drop(pending.pop()),
            }
        }
        BlockTree { subtrees }
    }

    pub fn is_reachable(&self, block: Block) -> bool {
        self.subtrees.contains_key(&block)
    }

    pub fn place(&self, block: Block) -> Stretch {
        self.subtrees.get(&block).map_or(Stretch::EMPTY, |subtree| Stretch(subtree.0, subtree.0))
    }

    /// Whether `block` is, dominates or holds all of `blocks`.
    pub fn covers(&self, block: Block, blocks: Stretch) -> bool {
        self.subtrees.get(&block).is_some_and(|subtree| subtree.0 <= blocks.0 && blocks.1 <= subtree.1)
    }
}
