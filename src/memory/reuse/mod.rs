//! Lets an allocation take a buffer that is dead, or that dies in the op that first writes it.
//!
//! This is a linear scan, with pieces of memory for registers: each allocation is a live range, and the ranges that
//! are assigned to one storage follow each other in it.

mod ledger;
mod plan;
mod storage;

pub(crate) use plan::plan;
use plan::{Plan, plan_under_peak};

use super::motion;
use super::policy::Policy;
use super::pressure::Peaks;
use crate::analysis::buffers::Buffers;
use crate::dialect::notes;
use crate::dialect::views::Extent;
use crate::ir::{List, Module, Point};

/// Returns whether any allocation is gone. The analysis is then out of date.
pub(crate) fn reuse(module: &mut Module, buffers: &mut Buffers, policy: Policy, peaks: &Peaks) -> bool {
    let takes_scratch: bool = !policy.packs
        && module.str_attr(buffers.timeline.function, notes::TEMPORARIES).is_some_and(|way| way != "workspace");
    let Plan { storages } =
        if takes_scratch { plan(module, buffers, policy) } else { plan_under_peak(module, buffers, policy, peaks) };
    for storage in &storages {
        let root = buffers.base(storage.root).value;
        if let Some((position, alloc)) = storage.position.zip(module.defining_op(root)) {
            // An allocation waits for its first use, to keep the peak low.
            if storage.ranges.len() > 1 || module.next_op(alloc) != Some(position) {
                module.place(alloc, Point::Before(position));
                let own = storage.ranges.iter().find(|range| range.base == storage.root);
                own.into_iter().for_each(|range| motion::sink_views(module, buffers, root, range.anchor));
            }
        }
        for range in storage.ranges.iter().filter(|range| range.base != storage.root) {
            let old = buffers.base(range.base).value;
            let ty = module.type_of(old);
            let sizes: List<Extent> =
                module.shape(ty).unwrap_or_default().iter().map(|&size| Extent::Static(size)).collect();
            let new = if module.type_of(root) == ty {
                root
            } else {
                module.before(range.anchor).reinterpret(root, ty, &sizes)
            };
            motion::replace_alloc(module, buffers, old, new, range.anchor);
        }
    }
    storages.iter().any(|storage| storage.ranges.iter().any(|range| range.base != storage.root))
}
