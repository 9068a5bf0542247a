//! What lies on what in a plan. With that, offsets follow for any sizes: each buffer starts above those it lies on.

use std::collections::BTreeMap;

use super::problem::Request;

pub(crate) struct Stack {
    /// From the bottom up, each request with those directly under it.
    pub layers: Vec<(usize, Vec<usize>)>,
    /// The requests that are the highest at some moment.
    pub tops: Vec<usize>,
}

/// The lists have at most three entries per request, taken together.
pub(crate) fn stack(requests: &[Request], offsets: &[u64]) -> Stack {
    let mut order: Vec<usize> = (0..requests.len()).collect();
    order.sort_by_key(|&index| offsets[index]);
    // From each moment to the next one, the request that is highest so far.
    let mut skyline: BTreeMap<u64, Option<usize>> = BTreeMap::from([(0, None)]);
    let layer = |index: usize| {
        let (start, end) = (u64::from(requests[index].start), u64::from(requests[index].end) + 1);
        for cut in [start, end] {
            let highest: Option<usize> = skyline.range(..=cut).next_back().and_then(|(_, &highest)| highest);
            skyline.insert(cut, highest);
        }
        let covered: Vec<u64> = skyline.range(start..end).map(|(&moment, _)| moment).collect();
        let under: Vec<usize> = covered.iter().filter_map(|moment| skyline.remove(moment)?).collect();
        skyline.insert(start, Some(index));
        (index, under)
    };
    let layers: Vec<(usize, Vec<usize>)> = order.into_iter().map(layer).collect();
    Stack { layers, tops: skyline.into_values().flatten().collect() }
}
