//! Requests on a line of time that is cut down to the moments that matter.

use std::ops::Range;

/// A buffer that needs a place.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Request {
    /// The first moment at which it is live.
    pub start: u32,
    /// The last one.
    pub end: u32,
    pub size: u64,
    /// A power of two.
    pub alignment: u64,
}

/// A request that is live in the sections `start..end`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Item {
    pub start: usize,
    pub end: usize,
    pub size: u64,
    pub alignment: u64,
}

/// A *section* is a largest set of items that are live together.
pub(super) struct Problem {
    pub items: Vec<Item>,
    /// The bytes that are live in each section.
    pub loads: Vec<u64>,
}

impl Item {
    pub fn span(self) -> Range<usize> {
        self.start..self.end
    }

    pub fn width(self) -> u64 {
        (self.end - self.start) as u64
    }

    /// The lowest offset that it can have on top of `height` bytes.
    pub fn above(self, height: u64) -> u64 {
        (height + self.alignment - 1) & !(self.alignment - 1)
    }
}

impl Problem {
    pub fn new(requests: &[Request]) -> Problem {
        let ends = |(index, it): (usize, &Request)| [(it.start, false, index), (it.end, true, index)];
        let mut events: Vec<(u32, bool, usize)> = requests.iter().enumerate().flat_map(ends).collect();
        events.sort_unstable();
        let unplaced = |&Request { size, alignment, .. }: &Request| Item { start: 0, end: 0, size, alignment };
        let mut items: Vec<Item> = requests.iter().map(unplaced).collect();
        let (mut loads, mut load, mut is_growing) = (Vec::new(), 0, false);
        for (_, is_end, index) in events {
            let item: &mut Item = &mut items[index];
            if is_end {
                loads.extend(is_growing.then_some(load));
                (item.end, load) = (loads.len(), load - item.size);
            } else {
                (item.start, load) = (loads.len(), load + item.size);
            }
            is_growing = !is_end;
        }
        Problem { items, loads }
    }

    pub fn most_live(&self) -> u64 {
        self.loads.iter().copied().max().unwrap_or(0)
    }

    /// The bytes that the items need at these offsets.
    pub fn height(&self, offsets: &[u64]) -> u64 {
        self.items.iter().zip(offsets).map(|(item, offset)| offset + item.size).max().unwrap_or(0)
    }

    /// The numbers of the items, those with the greatest key first.
    pub fn ordered_by<K: Ord>(&self, key: impl Fn(Item) -> K) -> Vec<usize> {
        let mut order: Vec<usize> = (0..self.items.len()).collect();
        order.sort_by_key(|&index| std::cmp::Reverse(key(self.items[index])));
        order
    }
}
