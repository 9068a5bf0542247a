//! Frees each allocation once, after the last use of any alias.
//!
//! At any moment one value *holds* each allocation. Where a buffer becomes a join, the join takes
//! over if the holder is done with it, and otherwise *borrows* it, which keeps the holder alive.

mod blocks;
mod edges;
mod emit;
mod exits;
mod handover;
mod loans;
mod losses;
mod owners;
mod ownership;
mod passed;
mod plan;
mod planner;
mod results;
mod strip;
mod threading;
mod uncompared;

pub(crate) use results::Handing;

use crate::analysis::buffers::{Buffers, Context};
use crate::analysis::call_graph::CallGraph;
use crate::analysis::summary::summarize;
use crate::diagnostic::Result;
use crate::dialect::function::Side;
use crate::dialect::notes;
use crate::ir::{Module, Op, Set};

/// Takes the freeing of new buffers out of the program's hands, so that `place` can do it.
pub(crate) fn prepare(module: &mut Module) -> Result<()> {
    if !module.source_map.memref_elements.is_empty() {
        strip::strip(module)?;
        results::make_ownership_plain(module);
    }
    Ok(())
}

/// Places the deallocations of a module that has been prepared. Returns what was known of it, and the results
/// that got a flag.
pub(crate) fn place(module: &mut Module) -> Result<(Context, Set<(Op, usize)>)> {
    let graph: &CallGraph = &CallGraph::new(module);
    handover::free_owned_params(module, graph);
    uncompared::copy_unclear_results(module, graph);
    let context: Context = summarize(module, graph);
    let flags = results::add_flags(module, graph, &context);
    for &function in graph.functions() {
        if module.is_external(function) {
            continue;
        }
        let buffers = Buffers::new(module, graph, &context, function);
        losses::refuse_lost_buffers(module, &buffers)?;
        let marks: Vec<Op> = buffers.timeline.ops.iter().copied().filter(|&op| module.is_keep_alive(op)).collect();
        let mut is_untidy: bool = !marks.is_empty();
        if buffers.bases.iter().any(|base| base.origin.fresh) {
            let plan = planner::plan(module, &buffers);
            losses::refuse_abandoned(module, &buffers, &plan)?;
            is_untidy |= emit::emit(module, &buffers, &plan, &flags);
        }
        marks.into_iter().for_each(|mark| module.erase(mark));
        if is_untidy {
            super::cleanup::function(module, function);
        }
    }
    Ok((
        context,
        flags
            .returned
            .iter()
            .flat_map(|(&function, results)| results.iter().map(move |&result| (function, result)))
            .collect(),
    ))
}

/// The deallocation passes. The caller of a function for which `clones_results` holds owns all its results.
/// Other results get flags if that is allowed.
pub(crate) fn run(module: &mut Module, allows_flags: bool, clones_results: impl Fn(&Module, Op) -> bool) -> Result<()> {
    strip::strip(module)?;
    let graph = CallGraph::new(module);
    results::clone_borrowed(module, &graph, clones_results)?;
    results::make_ownership_plain(module);
    for (function, ty) in module.function_types() {
        notes::set(
            module,
            function,
            Side::Results,
            notes::FLAGGED,
            (0..module.sides(ty).1.len()).map(|index| (index, allows_flags)),
        );
    }
    place(module).map(drop)
}
