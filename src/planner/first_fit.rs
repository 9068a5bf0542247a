//! First fit: each item in turn takes the lowest gap that lasts for its lifetime.
//!
//! A segment tree over the sections keeps the bytes in use as merged ranges, so an item looks at gaps and not at
//! its neighbours one by one.

use super::problem::{Item, Problem};

/// How many ranges an item may pass, on average. This keeps the time linear where the gaps are many.
const STEPS_PER_ITEM: usize = 4096;

/// Ranges of bytes, in order, that do not touch.
#[derive(Clone, Default)]
struct Taken(Vec<(u64, u64)>);

impl Taken {
    fn add(&mut self, start: u64, end: u64) {
        let first: usize = self.0.partition_point(|range| range.1 < start);
        let past: usize = first + self.0[first..].iter().take_while(|range| range.0 <= end).count();
        if first == past {
            self.0.insert(first, (start, end));
        } else {
            self.0[first] = (start.min(self.0[first].0), end.max(self.0[past - 1].1));
            self.0.drain(first + 1..past);
        }
    }
}

/// The nodes that together make up the item's span, and those above its two ends.
fn nodes_of(item: Item, leaves: usize, within: &mut Vec<usize>, above: &mut Vec<usize>) {
    within.clear();
    above.clear();
    let (mut left, mut right) = (item.start + leaves, item.end + leaves);
    while left < right {
        within.extend((left % 2 == 1).then_some(left));
        within.extend((right % 2 == 1).then_some(right - 1));
        (left, right) = (left.div_ceil(2), right / 2);
    }
    let (mut left, mut right) = ((item.start + leaves) / 2, (item.end - 1 + leaves) / 2);
    while left > 0 {
        above.push(left);
        above.extend((right != left).then_some(right));
        (left, right) = (left / 2, right / 2);
    }
}

/// None if it needs too many steps.
pub(super) fn place(problem: &Problem, order: &[usize]) -> Option<Vec<u64>> {
    let leaves: usize = problem.loads.len().next_power_of_two();
    // Per node, what is taken in all of its sections, and in any of them.
    let (mut always, mut ever) = (vec![Taken::default(); 2 * leaves], vec![Taken::default(); 2 * leaves]);
    let (mut offsets, mut steps) = (vec![0; order.len()], STEPS_PER_ITEM * order.len());
    let (mut within, mut above) = (Vec::new(), Vec::new());
    for &index in order {
        let item: Item = problem.items[index];
        nodes_of(item, leaves, &mut within, &mut above);
        let lists = within.iter().map(|&node| &ever[node]).chain(above.iter().map(|&node| &always[node]));
        let mut lists: Vec<&[(u64, u64)]> = lists.map(|taken| &taken.0[..]).filter(|list| !list.is_empty()).collect();
        let (mut offset, mut tried) = (0_u64, None);
        while tried.replace(offset) != Some(offset) {
            steps = steps.checked_sub(lists.len())?;
            for list in &mut lists {
                while let Some((&(_, end), rest)) = list.split_first().filter(|(next, _)| next.0 < offset + item.size) {
                    (offset, *list, steps) = (offset.max(item.above(end)), rest, steps.saturating_sub(1));
                }
            }
        }
        let end: u64 = offset + item.size;
        offsets[index] = offset;
        within.iter().for_each(|&node| always[node].add(offset, end));
        within.iter().chain(&above).for_each(|&node| ever[node].add(offset, end));
    }
    Some(offsets)
}
