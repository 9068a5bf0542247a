//! Best fit on a skyline: its lowest stretch takes the best item that lies within it, or else rises to a neighbour.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::problem::{Item, Problem};

const NONE: usize = usize::MAX;

/// The items that wait, as points (start, end) in a 2-d tree. The middle of a range of nodes is its root.
struct Waiting(Vec<Node>);

#[derive(Clone, Copy)]
struct Node {
    item: Item,
    /// Its position in the order of preference. `NONE` once it is placed.
    rank: usize,
    /// Of the items that wait in the subtree: the least rank, the last start and the first end.
    best: usize,
    last_start: usize,
    first_end: usize,
}

/// `order` has the numbers of the items, the preferred ones first.
pub(super) fn place(problem: &Problem, order: &[usize]) -> Vec<u64> {
    let node = |(rank, &index): (usize, &usize)| Node {
        item: problem.items[index],
        rank,
        best: NONE,
        last_start: 0,
        first_end: 0,
    };
    let mut waiting = Waiting(order.iter().enumerate().map(node).collect());
    arrange(&mut waiting.0, true);
    let count: usize = problem.loads.len();
    // A stretch is known by its first section, and `starts` leads there from its end.
    let (mut ends, mut starts, mut heights) = (vec![NONE; count], vec![0; count + 1], vec![0; count]);
    ends[0] = count;
    let mut lowest: BinaryHeap<Reverse<(u64, usize)>> = BinaryHeap::from([Reverse((0, 0))]);
    let (mut offsets, mut left) = (vec![0; order.len()], order.len());
    while let Some(Reverse((height, mut start))) = lowest.pop().filter(|_| left > 0) {
        let mut end: usize = ends[start];
        if end == NONE || heights[start] != height {
            continue;
        }
        while start > 0 && heights[starts[start]] == height {
            ends[start] = NONE;
            start = starts[start];
        }
        while end < count && heights[end] == height {
            end = std::mem::replace(&mut ends[end], NONE);
        }
        let stretches: [(usize, usize, u64); 3] = match waiting.take_within(start, end) {
            Some(Node { item, rank, .. }) => {
                (offsets[order[rank]], left) = (item.above(height), left - 1);
                let top: u64 = item.above(height) + item.size;
                [(start, item.start, height), (item.start, item.end, top), (item.end, end, height)]
            }
            None => {
                let sides = (start > 0).then(|| heights[starts[start]]).into_iter().chain(heights.get(end).copied());
                [(start, end, sides.min().expect("every item lies within the whole line")), (0, 0, 0), (0, 0, 0)]
            }
        };
        for (start, end, height) in stretches.into_iter().filter(|stretch| stretch.0 < stretch.1) {
            (ends[start], starts[end], heights[start]) = (end, start, height);
            lowest.push(Reverse((height, start)));
        }
    }
    offsets
}

fn arrange(nodes: &mut [Node], by_start: bool) {
    if !nodes.is_empty() {
        let key = |node: &Node| (if by_start { node.item.start } else { node.item.end }, node.rank);
        let (before, _, after) = nodes.select_nth_unstable_by_key(nodes.len() / 2, key);
        arrange(before, !by_start);
        arrange(after, !by_start);
        summarize(nodes);
    }
}

fn summarize(nodes: &mut [Node]) {
    let middle: usize = nodes.len() / 2;
    let Node { item, rank, .. } = nodes[middle];
    let (mut best, mut last_start, mut first_end) =
        if rank == NONE { (NONE, 0, NONE) } else { (rank, item.start, item.end) };
    for child in [&nodes[..middle], &nodes[middle + 1..]].into_iter().filter_map(root) {
        (best, last_start, first_end) =
            (best.min(child.best), last_start.max(child.last_start), first_end.min(child.first_end));
    }
    nodes[middle] = Node { item, rank, best, last_start, first_end };
}

fn root(nodes: &[Node]) -> Option<&Node> {
    nodes.get(nodes.len() / 2)
}

/// Lowers `found`, a rank and a position, to the best of the subtree that starts at the position `first`.
fn find(nodes: &[Node], first: usize, (start, end): (usize, usize), found: &mut (usize, usize)) {
    let may_help = |node: &&Node| node.best < found.0 && node.last_start >= start && node.first_end <= end;
    let Some(node) = root(nodes).filter(may_help) else { return };
    let middle: usize = nodes.len() / 2;
    if node.rank < found.0 && start <= node.item.start && node.item.end <= end {
        *found = (node.rank, first + middle);
    }
    let mut halves = [(&nodes[..middle], first), (&nodes[middle + 1..], first + middle + 1)];
    if root(halves[0].0).is_some_and(|child| child.best != node.best) {
        halves.swap(0, 1);
    }
    halves.into_iter().for_each(|(half, first)| find(half, first, (start, end), found));
}

fn remove(nodes: &mut [Node], position: usize) {
    let middle: usize = nodes.len() / 2;
    match position.cmp(&middle) {
        std::cmp::Ordering::Less => remove(&mut nodes[..middle], position),
        std::cmp::Ordering::Equal => nodes[middle].rank = NONE,
        std::cmp::Ordering::Greater => remove(&mut nodes[middle + 1..], position - middle - 1),
    }
    summarize(nodes);
}

impl Waiting {
    fn take_within(&mut self, start: usize, end: usize) -> Option<Node> {
        let mut found: (usize, usize) = (NONE, NONE);
        find(&self.0, 0, (start, end), &mut found);
        let node: Node = *self.0.get(found.1)?;
        remove(&mut self.0, found.1);
        Some(node)
    }
}
