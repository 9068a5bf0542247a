//! The graph of a region's blocks, and the blocks in which something is live.
//!
//! A *section* runs from a block's immediate dominator up to the block. It is *closed* if control enters it only at
//! its start, and leaves it only for that block. What is live after a closed section is live all through it, so
//! liveness crosses a whole run of them in one step.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use super::edges::block_interval;
use crate::analysis::timeline::{Interval, Time, Timeline};
use crate::ir::{Block, List, Map, Module, OrderedSet, Region};

/// The blocks of a region that its entry reaches. They are numbered in the order of time.
pub(super) struct Blocks {
    nodes: Vec<Node>,
    numbers: Map<Block, usize>,
}

struct Node {
    block: Block,
    interval: Interval,
    predecessors: List<usize>,
    /// From the first of its successors to the last.
    successors: Option<RangeInclusive<usize>>,
    dominator: Option<usize>,
    /// The start of the run of closed sections that leads to it, or else itself.
    run_start: usize,
    /// The block after the closed section that it starts.
    next_in_run: Option<usize>,
}

/// The blocks at whose start something is live.
#[derive(Default)]
pub(super) struct LiveIn {
    /// It cannot die in any of the others.
    pub visited: OrderedSet<Block>,
    /// From the start of each run that it is live through to the block after that. They do not overlap.
    crossed: BTreeMap<usize, usize>,
}

impl LiveIn {
    pub fn contains(&self, blocks: &Blocks, block: Block) -> bool {
        self.visited.contains(&block) || blocks.numbers.get(&block).is_some_and(|&number| self.crosses(number))
    }

    fn crosses(&self, number: usize) -> bool {
        self.crossed.range(..=number).next_back().is_some_and(|(_, &end)| number < end)
    }
}

impl Blocks {
    pub fn new(module: &Module, timeline: &Timeline, region: Region) -> Blocks {
        let all: &[Block] = module.blocks(region);
        let is_reached = |&block: &Block| block == all[0] || timeline.dominator(block).is_some();
        let mut reached: List<Block> = all.iter().copied().filter(is_reached).collect();
        reached.sort_by_key(|&block| block_interval(module, timeline, block).start);
        let numbers: Map<Block, usize> = reached.iter().copied().zip(0..).collect();
        let successors = |block: Block| {
            module.last_op(block).into_iter().flat_map(|last| module.successors(last)).map(|next| numbers[next])
        };
        let node = |(number, &block): (usize, &Block)| Node {
            block,
            interval: block_interval(module, timeline, block),
            predecessors: List::new(),
            successors: successors(block).min().zip(successors(block).max()).map(|(first, last)| first..=last),
            dominator: timeline.dominator(block).map(|dominator| numbers[&dominator]),
            run_start: number,
            next_in_run: None,
        };
        let mut nodes: Vec<Node> = reached.iter().enumerate().map(node).collect();
        for (number, &block) in reached.iter().enumerate() {
            successors(block).for_each(|next| nodes[next].predecessors.push(number));
        }
        for end in 0..nodes.len() {
            if let Some(start) = nodes[end].dominator.filter(|&start| is_closed(&nodes, start, end)) {
                (nodes[end].run_start, nodes[start].next_in_run) = (nodes[start].run_start, Some(end));
            }
        }
        Blocks { nodes, numbers }
    }

    pub fn in_order(&self) -> List<Block> {
        self.nodes.iter().map(|node| node.block).collect()
    }

    pub fn has_branches(&self) -> bool {
        self.nodes.len() > 1
    }

    /// Whether `block`, which dominates a predecessor of `target`, strictly dominates `target`. It and the
    /// immediate dominator lie on one chain, so their order decides.
    pub fn dominates(&self, block: Block, target: Block) -> bool {
        let dominator: Option<usize> = self.numbers.get(&target).and_then(|&target| self.nodes[target].dominator);
        self.numbers.get(&block).zip(dominator).is_some_and(|(&number, dominator)| number <= dominator)
    }

    /// Where something that is defined in `home`, and used at these times, is live.
    pub fn live_in(&self, home: Block, uses: &[Time]) -> LiveIn {
        let mut live = LiveIn::default();
        let Some(&home) = self.numbers.get(&home) else { return live };
        let mut pending: Vec<usize> = uses.iter().filter_map(|&time| self.at(time)).collect();
        while let Some(number) = pending.pop() {
            if number == home || live.crosses(number) || !live.visited.insert(self.nodes[number].block) {
                continue;
            }
            pending.extend(&self.nodes[number].predecessors);
            let start: usize = self.run_start_after(home, number);
            if start < number {
                while let Some((&inner, _)) = live.crossed.range(start..number).next() {
                    live.crossed.remove(&inner);
                }
                live.crossed.insert(start, number);
                pending.extend(&self.nodes[start].predecessors);
            }
        }
        live
    }

    /// How far back from the block `number` closed sections lead, without passing `home`.
    fn run_start_after(&self, home: usize, number: usize) -> usize {
        let start: usize = self.nodes[number].run_start;
        if !(start..number).contains(&home) {
            return start;
        }
        self.nodes[home].next_in_run.filter(|&next| self.nodes[next].run_start == start).unwrap_or(number)
    }

    fn at(&self, time: Time) -> Option<usize> {
        let number: usize = self.nodes.partition_point(|node| node.interval.end < time);
        self.nodes.get(number)?.interval.contains(time).then_some(number)
    }
}

fn is_closed(nodes: &[Node], start: usize, end: usize) -> bool {
    nodes[start..end].iter().zip(start..).all(|(node, number)| {
        let (first, last) = (node.predecessors.first(), node.predecessors.last());
        node.successors.as_ref().is_some_and(|next| start <= *next.start() && *next.end() <= end)
            && (number == start || first.is_some_and(|&first| start <= first))
            && last.is_none_or(|&last| last < end)
    })
}
