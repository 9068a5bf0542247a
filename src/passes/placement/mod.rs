//! `buffer-hoisting`, `buffer-loop-hoisting` and `promote-buffers-to-stack`.
//!
//! They decide as mlir-opt does, from dominance and plain may-alias facts, so that its tests hold.
//! The default pipeline has a hoisting of its own, which moves sizes too and weighs the cost.

mod blocks;
mod liveness;
mod reach;

use blocks::BlockTree;
pub(super) use liveness::free_after_last_use;
use reach::{Reach, reaches};

use crate::analysis::buffers::{Buffers, Context};
use crate::analysis::call_graph::CallGraph;
use crate::analysis::summary::summarize;
use crate::analysis::timeline::Timeline;
use crate::dialect::Role;
use crate::ir::{Block, Module, Op, Point, RegionKind, Value};

/// The largest buffers that go on the stack.
#[derive(Clone, Copy)]
pub(super) struct StackLimits {
    pub bytes: u64,
    /// For a buffer whose dynamic sizes are all ranks.
    pub rank: u64,
}

/// An allocation, with what is known of its function.
struct Site<'a> {
    op: Op,
    reach: Reach,
    tree: &'a BlockTree,
    timeline: &'a Timeline,
}

/// Moves each `memref.alloc` up to a block that dominates all its aliases, but out of no loop.
pub(super) fn hoist(module: &mut Module) {
    each_allocation(module, |module, site| {
        // Whoever frees an alias would miss the buffer on the paths that never had it.
        let may_move = module.role(site.op) == Role::Alloc && !site.reach.is_given_away;
        let mut anchor = site.op;
        while may_move && !site.tree.covers(module.block_of(anchor), site.reach.blocks) {
            let block = module.block_of(anchor);
            let is_on_cycle = |block: Block| site.timeline.cycle(block).is_some();
            let above = match site.timeline.dominator(block) {
                Some(dominator) => module.last_op(dominator).filter(|_| !is_on_cycle(dominator)),
                None => module.parent_op(anchor).filter(|&owner| module.region_kind(owner) == RegionKind::Once),
            };
            match above {
                Some(above) if !is_on_cycle(block) && site.has_sizes_at(module, above) => anchor = above,
                _ => break,
            }
        }
        if anchor != site.op {
            module.place(site.op, Point::Before(anchor));
        }
    });
}

/// Moves each allocation out of the sequential loops that no alias of it leaves or is carried by.
pub(super) fn hoist_from_loops(module: &mut Module) {
    each_allocation(module, |module, site| {
        let buffer = module.result(site.op, 0);
        let frees: Vec<Op> =
            module.uses(buffer).iter().map(|at| at.op).filter(|&op| module.role(op) == Role::Dealloc).collect();
        let may_move =
            !site.reach.is_given_away && frees.iter().all(|&free| module.block_of(free) == module.block_of(site.op));
        let can_leave = |inner: Op| {
            let (block, owner) = (module.block_of(inner), module.parent_op(inner)?);
            let entry = module.blocks(module.region_of(block))[0];
            let stays_inside = site.tree.covers(entry, site.reach.blocks) && site.timeline.cycle(block).is_none();
            let is_loop = module.region_kind(owner) == RegionKind::Repeat;
            (may_move && is_loop && stays_inside && site.has_sizes_at(module, owner)).then_some(owner)
        };
        if let Some(outermost) = std::iter::successors(can_leave(site.op), |&inner| can_leave(inner)).last() {
            module.place(site.op, Point::Before(outermost));
            frees.into_iter().for_each(|free| module.place(free, Point::After(outermost)));
        }
    });
}

/// Turns small allocations that nothing frees, and that run once per call, into `memref.alloca`.
pub(super) fn promote_to_stack(module: &mut Module, limits: StackLimits) {
    each_allocation(module, |module, Site { op, reach, tree, timeline }| {
        // The end of a scope may release the stack.
        let outlives = |inner: Op| {
            let entry = module.blocks(module.region_of(module.block_of(inner)))[0];
            module.role(module.block_owner(entry)) == Role::Scope && !tree.covers(entry, reach.blocks)
        };
        let repeats = |inner: Op| {
            timeline.cycle(module.block_of(inner)).is_some()
                || (inner != op && module.region_kind(inner) != RegionKind::Once)
        };
        if module.role(op) == Role::Alloc
            && !(reach.is_returned || reach.is_given_away || reach.is_freed)
            && is_small(module, op, limits)
            && !timeline.outwards(module, op).any(|inner| repeats(inner) || outlives(inner))
        {
            module.rename_op(op, "memref.alloca");
        }
    });
}

fn is_small(module: &Module, alloc: Op, limits: StackLimits) -> bool {
    let ty = module.type_of(module.result(alloc, 0));
    let is_rank = |&size: &Value| module.defining_op(size).is_some_and(|op| module.role(op) == Role::Rank);
    match module.operands(alloc) {
        [] => module.static_bytes(ty).is_some_and(|bytes| bytes <= limits.bytes),
        sizes => module.shape(ty).is_some_and(|shape| shape.len() as u64 <= limits.rank) && sizes.iter().all(is_rank),
    }
}

impl Site<'_> {
    /// Whether the allocation's operands can be used before `anchor`, which dominates or holds it.
    fn has_sizes_at(&self, module: &Module, anchor: Op) -> bool {
        let place = self.tree.place(module.block_of(anchor));
        module.operands(self.op).iter().all(|&size| {
            self.tree.covers(module.defining_block(size), place) && module.defining_op(size) != Some(anchor)
        })
    }
}

fn each_allocation(module: &mut Module, mut visit: impl FnMut(&mut Module, Site)) {
    let graph = CallGraph::new(module);
    let context: Context = summarize(module, &graph);
    for &function in graph.functions() {
        let Some(entry) = module.entry_block(function, 0) else { continue };
        let buffers = Buffers::new(module, &graph, &context, function);
        let tree = BlockTree::new(module, &buffers.timeline, entry);
        let found: Vec<Reach> = reaches(module, &buffers, &tree);
        for op in module.nested_ops(function) {
            if matches!(module.role(op), Role::Alloc | Role::StackAlloc)
                && tree.is_reachable(module.block_of(op))
                && let Some(base) = buffers.base_of(module.result(op, 0))
            {
                visit(module, Site { op, reach: found[base as usize], tree: &tree, timeline: &buffers.timeline });
            }
        }
    }
}
