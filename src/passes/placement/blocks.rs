//! The blocks of a function as one tree: each hangs from its dominator, or from the block around it.

use petgraph::algo::dominators::simple_fast;
use petgraph::graph::{DiGraph, NodeIndex};

use crate::ir::{Block, Map, Module, Op};

/// The least and the greatest number of some blocks, in the preorder of the tree.
#[derive(Clone, Copy)]
pub(super) struct Stretch(usize, usize);

impl Stretch {
    pub const EMPTY: Stretch = Stretch(usize::MAX, 0);

    pub fn with(self, other: Stretch) -> Stretch {
        Stretch(self.0.min(other.0), self.1.max(other.1))
    }
}

pub(super) struct BlockTree {
    dominators: Map<Block, Block>,
    /// Each block's own number, and that of the last block below it. Unreachable blocks have none.
    subtrees: Map<Block, Stretch>,
}

impl BlockTree {
    /// `ops` are all those in the function, whose body starts with `entry`.
    pub fn new(module: &Module, entry: Block, ops: &[Op]) -> BlockTree {
        let (mut dominators, mut children) = (Map::default(), Map::<Block, Vec<Block>>::default());
        for &op in ops.iter().chain(&[module.block_owner(entry)]) {
            for blocks in module.regions(op).iter().map(|&region| module.blocks(region)) {
                if let Some(&first) = blocks.first().filter(|&&first| first != entry) {
                    children.entry(module.block_of(op)).or_default().push(first);
                }
                for (block, dominator) in immediate_dominators(module, blocks) {
                    children.entry(dominator).or_default().push(block);
                    dominators.insert(block, dominator);
                }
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
        BlockTree { dominators, subtrees }
    }

    pub fn is_reachable(&self, block: Block) -> bool {
        self.subtrees.contains_key(&block)
    }

    /// None for the entry of a region.
    pub fn dominator(&self, block: Block) -> Option<Block> {
        self.dominators.get(&block).copied()
    }

    pub fn place(&self, block: Block) -> Stretch {
        self.subtrees.get(&block).map_or(Stretch::EMPTY, |subtree| Stretch(subtree.0, subtree.0))
    }

    /// Whether `block` is, dominates or holds all of `blocks`.
    pub fn covers(&self, block: Block, blocks: Stretch) -> bool {
        self.subtrees.get(&block).is_some_and(|subtree| subtree.0 <= blocks.0 && blocks.1 <= subtree.1)
    }
}

fn immediate_dominators(module: &Module, blocks: &[Block]) -> Vec<(Block, Block)> {
    if blocks.len() < 2 {
        return Vec::new();
    }
    let mut graph = DiGraph::<Block, ()>::new();
    let nodes: Map<Block, NodeIndex> = blocks.iter().map(|&block| (block, graph.add_node(block))).collect();
    for block in blocks {
        let successors = module.last_op(*block).into_iter().flat_map(|last| module.successors(last));
        for successor in successors {
            graph.add_edge(nodes[block], nodes[successor], ());
        }
    }
    let dominators = simple_fast(&graph, NodeIndex::new(0));
    graph.node_indices().filter_map(|node| Some((graph[node], graph[dominators.immediate_dominator(node)?]))).collect()
}
