//! The touches of one group, in the order of time.

use std::collections::{BTreeSet, btree_set};
use std::ops::Range;

use super::Touch;
use crate::ir::List;

/// Up to this many are kept in a sorted list, which is far quicker than a tree to make and drop.
const FEW: usize = 64;

pub(super) enum Touches {
    Few(List<Touch>),
    Many(BTreeSet<Touch>),
}

impl Default for Touches {
    fn default() -> Touches {
        Touches::Few(List::new())
    }
}

impl Touches {
    pub fn len(&self) -> usize {
        match self {
            Touches::Few(list) => list.len(),
            Touches::Many(tree) => tree.len(),
        }
    }

    #[inline(always)]
    pub fn insert(&mut self, touch: Touch) {
        match self {
            Touches::Few(list) if list.last().is_none_or(|last| *last < touch) => list.push(touch),
            _ => self.insert_among(touch),
        }
    }

    fn insert_among(&mut self, touch: Touch) {
        match self {
            Touches::Few(list) if list.len() >= FEW => {
                *self = Touches::Many(list.iter().copied().chain([touch]).collect());
            }
            Touches::Few(list) => _ = list.binary_search(&touch).map_err(|at| list.insert(at, touch)),
            Touches::Many(tree) => _ = tree.insert(touch),
        }
    }

    pub fn remove(&mut self, touch: Touch) {
        match self {
            Touches::Few(list) if list.len() > FEW => {
                *self = Touches::Many(list.iter().copied().filter(|&other| other != touch).collect());
            }
            Touches::Few(list) => _ = list.binary_search(&touch).map(|at| list.remove(at)),
            Touches::Many(tree) => _ = tree.remove(&touch),
        }
    }

    /// The earliest and the latest.
    #[inline]
    pub fn ends(&self) -> Option<(Touch, Touch)> {
        match self {
            Touches::Few(list) => Some((*list.first()?, *list.last()?)),
            Touches::Many(tree) => Some((*tree.first()?, *tree.last()?)),
        }
    }

    #[inline]
    pub fn all(&self) -> Iter<'_> {
        match self {
            Touches::Few(list) => Iter::Few(list.iter()),
            Touches::Many(tree) => Iter::Many(tree.range(..)),
        }
    }

    pub fn range(&self, range: Range<Touch>) -> Iter<'_> {
        match self {
            Touches::Few(list) => {
                // To count a handful takes no branch that could be mispredicted.
                let before = |bound: Touch| match list.spilled() {
                    true => list.partition_point(|touch| touch.time < bound.time),
                    false => list.iter().filter(|touch| touch.time < bound.time).count(),
                };
                Iter::Few(list[before(range.start)..before(range.end)].iter())
            }
            Touches::Many(tree) => Iter::Many(tree.range(range)),
        }
    }
}

pub(super) enum Iter<'a> {
    Few(std::slice::Iter<'a, Touch>),
    Many(btree_set::Range<'a, Touch>),
}

impl Iterator for Iter<'_> {
    type Item = Touch;

    fn next(&mut self) -> Option<Touch> {
        match self {
            Iter::Few(list) => list.next().copied(),
            Iter::Many(tree) => tree.next().copied(),
        }
    }
}

impl DoubleEndedIterator for Iter<'_> {
    fn next_back(&mut self) -> Option<Touch> {
        match self {
            Iter::Few(list) => list.next_back().copied(),
            Iter::Many(tree) => tree.next_back().copied(),
        }
    }
}
