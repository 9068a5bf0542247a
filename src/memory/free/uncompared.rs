//! MLIR 15 cannot compare two buffers, so a caller may be unable to tell whether a result is its argument.

use super::planner;
use super::results::takes_plain_buffer;
use crate::analysis::buffers::{Buffers, Context};
use crate::analysis::call_graph::CallGraph;
use crate::analysis::summary::summarize;
use crate::dialect::notes;
use crate::edit;
use crate::ir::{Module, Op, OrderedSet};

/// Has the callees of a function that would lose a buffer return copies of such results, where those were tensors.
pub(super) fn copy_unclear_results(module: &mut Module, graph: &CallGraph) {
    if module.can_compare_buffers() {
        return;
    }
    let context: Context = summarize(module, graph);
    let loses_buffers = |&function: &Op| {
        !module.is_external(function)
            && !planner::plan(module, &Buffers::new(module, graph, &context, function)).abandoned.is_empty()
    };
    let losers = graph.functions().iter().copied().filter(loses_buffers);
    let callees: OrderedSet<Op> = losers.flat_map(|function| graph.callees(function)).collect();
    for callee in callees {
        for (index, origin) in context.summaries[&callee].results.iter().enumerate() {
            let is_unclear: bool = origin.fresh && !origin.is_unique() && notes::returns_tensor(module, callee, index);
            if is_unclear && takes_plain_buffer(module, module.signature(callee).1[index]) {
                edit::detach_result(module, callee, index);
            }
        }
    }
}
