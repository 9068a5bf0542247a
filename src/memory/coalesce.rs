//! Runs the rewrites that remove copies and allocations from one function, in the order that helps most.

use super::forward::Forwarding;
use super::pack::Packed;
use super::policy::Policy;
use super::pressure::{self, Peaks};
use super::{
    cleanup, dead, elide, fuse, hoist, inits, pack, refill, reuse, rotate, schedule, shrink, split, static_sizes,
};
use crate::analysis::bounds::Bounds;
use crate::analysis::buffers::{Buffers, Context};
use crate::analysis::call_graph::CallGraph;
use crate::analysis::summary::{update_callees_first, without_sharing};
use crate::ir::{Module, Op, Set};

/// How often one rewrite may be repeated. Each round takes copies one region further in, or rotation
/// one loop further out.
const ROUND_LIMIT: usize = 8;

pub(crate) struct Coalescer<'m, 'a> {
    module: &'m mut Module,
    policy: Policy<'a>,
    /// Up to date whenever no method runs.
    buffers: Buffers<'a>,
}

impl<'m, 'a> Coalescer<'m, 'a> {
    /// `function` must have a body, and should have been cleaned up.
    pub fn new(
        module: &'m mut Module,
        graph: &'a CallGraph,
        context: &'a Context,
        policy: Policy<'a>,
        function: Op,
    ) -> Coalescer<'m, 'a> {
        let buffers = Buffers::new(module, graph, context, function);
        Coalescer { module, policy, buffers }
    }

    pub fn into_buffers(self) -> Buffers<'a> {
        self.buffers
    }

    /// Cleans up and analyses again if something `changed`, which is returned.
    fn refresh(&mut self, changed: bool) -> bool {
        if changed {
            cleanup::function(self.module, self.buffers.timeline.function);
            let Buffers { graph, context, .. } = self.buffers;
            self.buffers = Buffers::new(self.module, graph, context, self.buffers.timeline.function);
        }
        changed
    }

    fn repeat(&mut self, rewrite: fn(&mut Module, &mut Buffers, Policy) -> bool) -> bool {
        let rounds = (0..ROUND_LIMIT).take_while(|_| {
            let changed = rewrite(self.module, &mut self.buffers, self.policy);
            self.refresh(changed)
        });
        rounds.count() > 0
    }

    /// The rewrites that never make a buffer live longer than its contents, and so close no door.
    pub fn remove_copies(&mut self) {
        self.repeat(remove_copies);
        let refilled: bool = self.repeat(|module, buffers, _| refill::refill(module, buffers));
        let fused: bool = self.repeat(fuse::fuse_broadcasts);
        if self.repeat(|module, buffers, _| shrink::shrink(module, buffers)) || refilled || fused {
            self.repeat(remove_copies);
        }
        let changed = inits::own_inits(self.module, &self.buffers, self.policy);
        if self.refresh(changed) {
            self.repeat(remove_copies);
        }
    }

    /// Orders ops, and reuses and rotates buffers. `peaks` has those of the callees.
    pub fn share(&mut self, peaks: &Peaks) {
        let changed = split::split_small_buffers(self.module, &self.buffers);
        // The first clean-up removes the joins, without which the second can forward the stores.
        changed.then(|| cleanup::function(self.module, self.buffers.timeline.function));
        self.refresh(changed);
        let changed = static_sizes::state_sizes(self.module, &self.buffers);
        if self.refresh(changed) {
            self.remove_copies();
        }
        self.repeat(fuse::fuse_movements);
        let changed = schedule::schedule(self.module, &self.buffers, self.policy, peaks);
        self.refresh(changed);
        // A loop that now works in place no longer hides the buffer that its result is.
        if self.reuse(peaks) && self.repeat(remove_copies) {
            self.reuse(peaks);
        }
        if self.repeat(rotate::rotate) {
            self.reuse(peaks);
        }
    }

    fn reuse(&mut self, peaks: &Peaks) -> bool {
        let changed = reuse::reuse(self.module, &mut self.buffers, self.policy, peaks);
        self.refresh(changed)
    }

    /// What packing must know before any copy is removed.
    pub fn bounds(&self) -> Bounds {
        let mut bounds = Bounds::default();
        bounds.read_outputs(self.module, &self.buffers, self.policy.frequencies);
        bounds
    }

    pub(super) fn pack(&mut self, bounds: &mut Bounds, peaks: &Peaks, is_supplied: bool) -> Packed {
        let changed = pack::detach_results(self.module, &self.buffers, self.policy, bounds);
        self.refresh(changed);
        let packed: Packed = pack::pack(self.module, &self.buffers, self.policy, bounds, is_supplied);
        self.refresh(!packed.arenas.is_empty());
        // Reuse had left these to be packed.
        if packed.leaves_dynamic {
            let changed = reuse::reuse(self.module, &mut self.buffers, Policy { packs: false, ..self.policy }, peaks);
            self.refresh(changed);
        }
        packed
    }

    pub fn peak(&self, peaks: &Peaks) -> f64 {
        pressure::peak(self.module, &self.buffers, self.policy, peaks)
    }

    pub fn hoist(&mut self) {
        let changed = hoist::hoist(self.module, &mut self.buffers, self.policy);
        self.refresh(changed);
    }
}

fn remove_copies(module: &mut Module, buffers: &mut Buffers, _: Policy) -> bool {
    let mut changed = dead::delete_unread(module, buffers);
    let copies: Vec<Op> = buffers.copies.clone();
    for &copy in &copies {
        if let Some((source, target)) = module.as_copy(copy) {
            changed |= elide::elide(module, buffers, copy, source, target);
        }
    }
    // Copies that moved into arms are not in the analysis, so their buffers wait for the next round.
    let mut waiting = Set::default();
    // Backwards, a chain of copies folds in one pass. Forwards, so do the many parts of one target.
    for &copy in copies.iter().rev().chain(&copies) {
        let Some(forwarding) = Forwarding::of(module, buffers, copy) else { continue };
        let (from, to) = (forwarding.from, forwarding.to);
        let families = [buffers.family_id(from), buffers.family_id(to), buffers.group_id(from), buffers.group_id(to)];
        if families.iter().any(|family| waiting.contains(family)) {
            continue;
        }
        if forwarding.forward_alloc(module, buffers) {
            changed = true;
        } else if forwarding.sink_into_arms(module, buffers) {
            waiting.extend(families);
            changed = true;
        }
    }
    changed
}

/// Removes needless copies from every function, callees first.
pub(crate) fn remove_all_copies(module: &mut Module, graph: &CallGraph, policy: Policy) {
    let mut context: Context = Context::new(module, graph);
    update_callees_first(module, graph, &mut context, |module, context, function| {
        let mut coalescer = Coalescer::new(module, graph, context, policy, function);
        coalescer.remove_copies();
        // A callee's later rewrites could undo a sharing that its callers had counted on.
        without_sharing(coalescer.module, &coalescer.buffers)
    });
}
