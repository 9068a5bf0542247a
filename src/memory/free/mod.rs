//! Frees each allocation once, after the last use of any alias.
//!
//! At any moment one value *holds* each allocation. Where a buffer becomes a join, the join takes
//! over if the holder is done with it, and otherwise *borrows* it, which keeps the holder alive.

mod edges;
mod emit;
mod loans;
mod ownership;
mod plan;
mod planner;
mod results;

use crate::analysis::buffers::{Buffers, Context};
use crate::analysis::call_graph::CallGraph;
use crate::analysis::summary::Summaries;
use crate::diagnostic::Diagnostic;
use crate::dialect::Role;
use crate::ir::{Module, Op, OrderedSet};

pub(crate) use results::Handing;

/// Removes the deallocations that `place` can make anew. Those of parameters and of buffers that
/// escape stay, with all others of the same family.
pub(crate) fn strip(module: &mut Module, graph: &CallGraph) {
    if !module.may_have(Role::Dealloc) {
        return;
    }
    let frees = module.nested_ops(module.root()).into_iter().filter(|&op| module.role(op) == Role::Dealloc);
    let functions: OrderedSet<Op> =
        frees.filter_map(|op| module.ancestors(op).find(|&outer| module.role(outer) == Role::Function)).collect();
    if functions.is_empty() {
        return;
    }
    let context = Summaries::new(module, graph).into_context();
    for function in functions {
        let buffers = Buffers::new(module, graph, &context, function);
        for &op in &buffers.timeline.ops {
            if module.role(op) == Role::Dealloc
                && buffers.base_of(module.operand(op, 0)).is_some_and(|base| buffers.family(base).is_ours_to_free())
            {
                module.erase(op);
            }
        }
        super::cleanup::function(module, function);
    }
}

/// Places the deallocations of a module that `strip` has been run on and that `context` describes.
/// Returns a warning for each buffer that it had to leave.
pub(crate) fn place(module: &mut Module, graph: &CallGraph, context: &Context) -> Vec<Diagnostic> {
    let flags = results::add_flags(module, graph, context);
    let mut warnings = results::unclear(module, graph, context);
    for &function in graph.functions() {
        if !module.is_external(function) && may_own_buffers(module, function) {
            let buffers = Buffers::new(module, graph, context, function);
            warnings.extend(plan::unowned_results(module, &buffers));
            if buffers.bases.iter().any(|base| base.origin.fresh) {
                let plan = planner::plan(module, &buffers);
                warnings.extend(plan.warnings(module, &buffers));
                let has_idle_flag = emit::emit(module, &buffers, &plan, &flags);
                if has_idle_flag {
                    super::cleanup::function(module, function);
                }
            }
        }
    }
    warnings
}

/// Recurses over the nesting of regions, which the parser limits.
fn may_own_buffers(module: &Module, owner: Op) -> bool {
    let makes_one = |op: Op| {
        !matches!(module.role(op), Role::View(_) | Role::GetGlobal)
            && module.results(op).iter().any(|&result| module.is_memref(result))
    };
    module
        .blocks_in(owner)
        .flat_map(|block| module.ops_in(block))
        .any(|op| makes_one(op) || may_own_buffers(module, op))
}

/// The deallocation passes. The caller of a function for which `clones_results` holds owns all its results.
pub(crate) fn run(module: &mut Module, clones_results: impl Fn(&Module, Op) -> bool) -> Vec<Diagnostic> {
    let graph = CallGraph::new(module);
    strip(module, &graph);
    let context = results::clone_borrowed(module, &graph, clones_results);
    place(module, &graph, &context)
}
