//! What callers want of each result, and what they can promise about each parameter.

use crate::analysis::buffers::{BaseId, Buffers, Context, Cover, Kind};
use crate::analysis::call_graph::CallGraph;
use crate::analysis::grants;
use crate::dialect::Role;
use crate::ir::{Layout, Map, Module, Op, Type, Value};
use crate::memory::forward::{Forwarding, unshaping};
use crate::memory::motion;

#[derive(Clone, Copy, Default)]
pub(in crate::convention) struct Demand {
    pub is_read: bool,
    /// A type that covers the slices that callers could have the result built in.
    pub destination: Option<Type>,
}

/// Fills `context.grants`, and returns the demands on each function's results.
pub(in crate::convention) fn survey_callers(
    module: &mut Module,
    graph: &CallGraph,
    context: &mut Context,
) -> Map<Op, Vec<Demand>> {
    let mut demands: Map<Op, Vec<Demand>> = Map::default();
    for &function in graph.functions() {
        grants::grant_hopefully(module, graph, context, function);
        let is_read = !graph.is_internal(module, function) || graph.call_sites(function).is_empty();
        demands.insert(function, vec![Demand { is_read, destination: None }; module.signature(function).1.len()]);
    }
    for &caller in graph.components().iter().rev().flatten().filter(|&&caller| !graph.calls_in(caller).is_empty()) {
        let buffers = Buffers::new(module, graph, context, caller);
        let mut promises = Vec::new();
        for (call, callee) in graph.calls_in(caller).iter().filter_map(|&call| Some((call, graph.callee(call)?))) {
            promises.push((callee, grants::promised_by(module, &buffers, call)));
            for index in 0..module.results(call).len() {
                let result = module.result(call, index);
                let wanted = wanted_layout(module, &buffers, &demands[&caller], result);
                let demand = &mut demands.entry(callee).or_default()[index];
                demand.is_read |= !module.uses(result).is_empty();
                if let Some(wanted) = wanted
                    .filter(|&wanted| module.memref(wanted).is_some_and(|memref| memref.layout != Layout::Identity))
                {
                    // Other callers will pass a whole buffer.
                    let known = demand.destination.unwrap_or_else(|| module.with_layout(wanted, Layout::Identity));
                    demand.destination = module.join_types(known, wanted).or(demand.destination);
                }
            }
        }
        promises.into_iter().for_each(|(callee, promised)| grants::restrict(module, context, callee, &promised));
    }
    demands
}

fn wanted_layout(module: &mut Module, buffers: &Buffers, own: &[Demand], result: Value) -> Option<Type> {
    let base = buffers
        .base_of(result)
        .filter(|&base| buffers.base(base).value == result && buffers.base(base).kind == Kind::CallResult)?;
    let last = buffers.all_touches(base).next_back()?.at()?;
    if module.role(last.op) == Role::Return && buffers.view(module.used(last)) == Some((base, Cover::Same)) {
        return own[last.index()]
            .destination
            .filter(|&wanted| module.shape(wanted) == module.shape(module.type_of(result)));
    }
    destination(module, buffers, base).map(|(_, ty)| ty)
}

/// The copy that would go if a call result were built in its target, and that target's type there.
pub(super) fn destination(module: &mut Module, buffers: &Buffers, base: BaseId) -> Option<(Op, Type)> {
    let result = buffers.base(base).value;
    let call = module.defining_op(result)?;
    let copies = buffers.all_touches(base).filter_map(|touch| Forwarding::of(module, buffers, touch.op));
    let forwarding = copies.into_iter().find(|forwarding| forwarding.from == base)?;
    forwarding.obstacles(module, buffers, call)?;
    motion::prerequisites(module, buffers, &[forwarding.target], call)?;
    let target = module.type_of(forwarding.target);
    let steps = unshaping(module, forwarding.source, result, target)?;
    Some((forwarding.copy, steps.last().map_or(target, |step| step.1)))
}
