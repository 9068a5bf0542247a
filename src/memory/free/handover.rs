//! Makes a function free the parameters that it owns, and its callers give up a buffer for each.

use crate::analysis::buffers::{BaseId, Buffers, Context, Cover, Kind};
use crate::analysis::call_graph::CallGraph;
use crate::analysis::summary::summarize;
use crate::dialect::build::DEFAULT_ALIGNMENT;
use crate::dialect::notes;
use crate::ir::{List, Module, Op, Point, Use, Value};

pub(super) fn free_owned_params(module: &mut Module, graph: &CallGraph) {
    let owned = |module: &Module, function: Op| -> List<usize> {
        (0..module.params(function).len()).filter(|&index| module.param_has(function, index, notes::OWNED)).collect()
    };
    if graph.functions().iter().all(|&function| owned(module, function).is_empty()) {
        return;
    }
    let context: Context = summarize(module, graph);
    for &function in graph.functions().iter().filter(|&&function| !module.is_external(function)).collect::<Vec<&Op>>() {
        let buffers: Buffers = Buffers::new(module, graph, &context, function);
        let operands = |&call: &Op| {
            graph
                .callee(call)
                .into_iter()
                .flat_map(|callee| owned(module, callee))
                .map(move |index| Use::new(call, index))
        };
        let kept: Vec<Use> = graph
            .calls_in(function)
            .iter()
            .flat_map(operands)
            .filter(|&at| !can_give_up(module, &buffers, at))
            .collect();
        let ends: Vec<(Value, Point)> =
            owned(module, function).into_iter().filter_map(|index| end_of(module, &buffers, index)).collect();
        for at in kept {
            let (operand, mut builder) = (module.used(at), module.before(at.op));
            let copy: Value = builder.duplicate(operand, DEFAULT_ALIGNMENT);
            module.set_operand(at, copy);
        }
        ends.into_iter().for_each(|(param, point)| _ = module.at(point).dealloc(param));
    }
}

/// Whether the operand is a whole allocation of the call's own block, of which the call is the last user.
fn can_give_up(module: &Module, buffers: &Buffers, at: Use) -> bool {
    let Some((base, Cover::Same)) = buffers.view(module.used(at)) else { return false };
    let (during, group) = (buffers.timeline.of(at.op), buffers.group(base));
    buffers.base(base).kind == Kind::Alloc
        && buffers.is_ours(base)
        && !group.flows
        && !group.is_tangled
        && module.defining_block(buffers.base(base).value) == module.block_of(at.op)
        && buffers.touches(base, during.start..=during.end).count() == 1
        && !buffers.is_live_after(module, base, at.op)
}

/// The parameter, and the point of the function's one block at which nothing can use it any more.
fn end_of(module: &Module, buffers: &Buffers, index: usize) -> Option<(Value, Point)> {
    let param: Value = module.params(buffers.timeline.function)[index];
    let (base, block): (BaseId, _) = (buffers.base_of(param)?, module.defining_block(param));
    let end: Op = module.last_op(block)?;
    let last = buffers.all_touches(base).next_back().and_then(|touch| module.ancestor_in(block, touch.op));
    let is_plain: bool = !buffers.group(base).flows && !buffers.family(base).is_pinned;
    Some((param, last.filter(|&last| is_plain && last != end).map_or(Point::Before(end), Point::After)))
}
