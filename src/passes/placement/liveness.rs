//! `optimize-allocation-liveness`: each deallocation moves up to the last use of its buffer.

use super::reach::is_kept;
use crate::analysis::buffers::{BaseId, Buffers, Context};
use crate::analysis::call_graph::CallGraph;
use crate::analysis::summary::summarize;
use crate::dialect::Role;
use crate::ir::{Map, Module, Op, Point, Set, Use};

pub(in crate::passes) fn free_after_last_use(module: &mut Module) {
    let graph = CallGraph::new(module);
    let context: Context = summarize(module, &graph);
    for &function in graph.functions() {
        if !module.is_external(function) {
            let buffers = Buffers::new(module, &graph, &context, function);
            move_frees(module, &buffers);
        }
    }
}

fn move_frees(module: &mut Module, buffers: &Buffers) {
    let unseen: Set<BaseId> = families_used_unseen(module, buffers);
    // By family, the last op so far that makes or names a member.
    let mut last_users: Map<BaseId, Op> = Map::default();
    for &op in &buffers.timeline.ops {
        if module.role(op) == Role::Dealloc
            && let Some(base) = buffers.base_of(module.operand(op, 0))
            && let Some(allocation) = module.defining_op(buffers.base(base).value)
            && matches!(module.role(allocation), Role::Alloc | Role::Clone | Role::Realloc)
            && module.block_of(allocation) == module.block_of(op)
            && !unseen.contains(&buffers.family_id(base))
            && let Some(&user) = last_users.get(&buffers.family_id(base))
            && let Some(anchor) = module.ancestor_in(module.block_of(op), user)
            && module.next_op(anchor) != Some(op)
        {
            module.place(op, Point::After(anchor));
        }
        for base in module.operands(op).iter().chain(module.results(op)).filter_map(|&value| buffers.base_of(value)) {
            last_users.insert(buffers.family_id(base), op);
        }
    }
}

/// The families that may be used where no op names them: through memory, an address, a token or a task.
fn families_used_unseen(module: &Module, buffers: &Buffers) -> Set<BaseId> {
    let mut unseen = Set::default();
    for &op in &buffers.timeline.ops {
        for (index, &operand) in module.operands(op).iter().enumerate() {
            let Some(base) = buffers.base_of(operand) else { continue };
            let (at, role) = (Use::new(op, index), module.role(op));
            let access = buffers.access_at(module, at);
            let is_known_to_last = access.lasts && role != Role::Call && module.row_index(op).is_some();
            if access.escapes
                || is_known_to_last
                || role == Role::Address
                || is_kept(module, buffers, at)
                || buffers.captors(module, base, op).into_iter().any(|captor| module.outlasts(captor))
            {
                unseen.insert(buffers.family_id(base));
            }
        }
    }
    unseen
}
