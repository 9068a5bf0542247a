//! Sets of intervals that can be merged, and searched for overlaps, in logarithmic time.
//!
//! Each set is a treap ordered by start, in which a node knows the last end below it.

use super::body::Place;
use super::numbered::Numbered;

const NONE: u32 = u32::MAX;

struct Node<T> {
    start: Place,
    end: Place,
    last_end: Place,
    priority: u32,
    children: [u32; 2],
    item: T,
}

/// One set in a `Forest`.
#[derive(Clone, Copy)]
pub(super) struct Intervals {
    root: u32,
    len: u32,
}

impl Default for Intervals {
    fn default() -> Intervals {
        Intervals { root: NONE, len: 0 }
    }
}

impl Intervals {
    pub fn len(self) -> usize {
        self.len as usize
    }
}

pub(super) struct Forest<T> {
    nodes: Numbered<Node<T>>,
    priorities: fastrand::Rng,
}

impl<T: Copy> Forest<T> {
    pub fn with_capacity(intervals: usize) -> Forest<T> {
        Forest { nodes: Numbered::with_capacity(intervals), priorities: fastrand::Rng::with_seed(0) }
    }

    /// Both ends belong to the interval.
    pub fn insert(&mut self, set: &mut Intervals, (start, end): (Place, Place), item: T) {
        let root: u32 = self.nodes.next_id();
        self.nodes.push(Node {
            start,
            end,
            last_end: end,
            priority: self.priorities.u32(..),
            children: [NONE; 2],
            item,
        });
        *set = self.merge(*set, Intervals { root, len: 1 });
    }

    /// Uses up both sets.
    pub fn merge(&mut self, a: Intervals, b: Intervals) -> Intervals {
        Intervals { root: self.unite(a.root, b.root), len: a.len + b.len }
    }

    fn unite(&mut self, a: u32, b: u32) -> u32 {
        if a == NONE || b == NONE {
            return a.min(b);
        }
        let (top, other) = if self.nodes[a].priority > self.nodes[b].priority { (a, b) } else { (b, a) };
        let [before, after] = self.split(other, (self.nodes[top].start, top));
        let [left, right] = self.nodes[top].children;
        let children = [self.unite(left, before), self.unite(right, after)];
        self.adopt(top, children)
    }

    /// The nodes before `key`, and those after it.
    fn split(&mut self, tree: u32, key: (u32, u32)) -> [u32; 2] {
        let Some(&Node { start, children: [left, right], .. }) = self.nodes.get(tree) else {
            return [NONE; 2];
        };
        if (start, tree) < key {
            let [before, after] = self.split(right, key);
            [self.adopt(tree, [left, before]), after]
        } else {
            let [before, after] = self.split(left, key);
            [before, self.adopt(tree, [after, right])]
        }
    }

    fn adopt(&mut self, parent: u32, children: [u32; 2]) -> u32 {
        let [left, right] = children.map(|child| self.nodes.get(child).map_or(0, |child| child.last_end));
        let node = &mut self.nodes[parent];
        (node.children, node.last_end) = (children, node.end.max(left).max(right));
        parent
    }

    /// The first answer that `test` gives for an interval that overlaps `range`, in order of start.
    pub fn find<R>(
        &self,
        set: Intervals,
        range: (Place, Place),
        test: &mut impl FnMut((Place, Place), T) -> Option<R>,
    ) -> Option<R> {
        let node = self.nodes.get(set.root).filter(|node| node.last_end >= range.0)?;
        let [left, right] = node.children.map(|root| Intervals { root, len: 0 });
        let own = (node.start, node.end);
        let found = self.find(left, range, test);
        if found.is_some() || own.0 > range.1 {
            return found;
        }
        let found = if own.1 >= range.0 { test(own, node.item) } else { None };
        found.or_else(|| self.find(right, range, test))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn merged_sets_find_exactly_the_overlaps() {
        let (mut random, mut forest) = (fastrand::Rng::with_seed(1), Forest::with_capacity(0));
        let (mut sets, mut all) = ([Intervals::default(); 7], Vec::new());
        for item in 0..500 {
            let start = random.u32(..300);
            all.push((start, start + random.u32(..20)));
            forest.insert(&mut sets[item % 7], all[item], item);
        }
        let merged = sets.into_iter().fold(Intervals::default(), |a, b| forest.merge(a, b));
        for start in 0..330 {
            let mut found = Vec::new();
            forest.find::<()>(merged, (start, start + 2), &mut |_, item| {
                found.push(item);
                None
            });
            found.sort_unstable();
            let wanted: Vec<usize> = (0..500).filter(|&at| all[at].0 <= start + 2 && all[at].1 >= start).collect();
            assert_eq!(found, wanted);
        }
    }
}
