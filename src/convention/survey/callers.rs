//! What callers want of each result, and what they can promise about each parameter.

use crate::analysis::buffers::{BaseId, Buffers, Context, Cover, Kind, Origin};
use crate::analysis::call_graph::CallGraph;
use crate::analysis::grants;
use crate::dialect::build::DEFAULT_ALIGNMENT;
use crate::dialect::{Allocator, Role, notes};
use crate::ir::{Few, Layout, Module, Op, OrderedMap, RegionKind, Type, Use, Value};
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
    outlook: grants::Outlook,
) -> OrderedMap<Op, Few<Demand>> {
    let mut demands: OrderedMap<Op, Few<Demand>> = OrderedMap::default();
    for &function in graph.functions() {
        grants::grant_hopefully(module, graph, context, function, outlook);
        let is_read = !graph.is_internal(function) || graph.call_sites(function).is_empty();
        demands.insert(
            function,
            Few::from_elem(Demand { is_read, destination: None }, module.signature(function).1.len()),
        );
    }
    for &caller in graph.components().iter().rev().flatten().filter(|&&caller| !graph.calls_in(caller).is_empty()) {
        let buffers = Buffers::new(module, graph, context, caller);
        let mut promises = Vec::new();
        for (call, callee) in graph.calls_in(caller).iter().filter_map(|&call| Some((call, graph.callee(call)?))) {
            promises.push((callee, grants::promised_by(module, &buffers, call)));
            for index in 0..module.results(call).len() {
                let result = module.result(call, index);
                let wanted = wanted_layout(module, &buffers, &demands[&caller], result);
                let is_passed_on = |at: &Use| {
                    module.role(at.op) == Role::Return
                        && !graph.is_recursive(caller)
                        && !demands[&caller][at.index()].is_read
                };
                let is_read = !module.uses(result).iter().all(is_passed_on);
                let demand = &mut demands[&callee][index];
                demand.is_read |= is_read;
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
    let mut last = buffers.all_touches(base).next_back()?.at()?;
    let mut carrier = result;
    while let [join] = module.flow_targets(last)[..]
        && module.region_kind(module.parent_op(last.op)?) == RegionKind::Once
        && module.is_yield(last.op)
        && buffers.view(module.used(last))?.1 == Cover::Same
    {
        (carrier, last) = (
            join,
            buffers
                .all_touches(buffers.base_of(join)?)
                .next_back()?
                .at()
                .filter(|next| buffers.base_of(module.used(*next)) == buffers.base_of(join))?,
        );
    }
    if module.role(last.op) == Role::Return {
        return unshaped(module, buffers, module.used(last), carrier, own[last.index()].destination?)
            .filter(|&wanted| module.shape(wanted) == module.shape(module.type_of(result)));
    }
    destination(module, buffers, base).map(|(_, ty)| ty)
}

/// The copy that would go if a new buffer were built in its target, and that target's type there.
pub(super) fn destination(module: &mut Module, buffers: &Buffers, base: BaseId) -> Option<(Op, Type)> {
    let result = buffers.base(base).value;
    let anchor = match buffers.base(base).kind {
        Kind::Alloc => buffers.first_user(module, base)?,
        _ => module.defining_op(result)?,
    };
    let copies = buffers.all_touches(base).filter_map(|touch| Forwarding::of(module, buffers, touch.op));
    let forwarding = copies.into_iter().find(|forwarding| forwarding.from == base)?;
    forwarding.obstacles(module, buffers, anchor)?;
    motion::prerequisites(module, buffers, &[forwarding.target], anchor)?;
    let target = module.type_of(forwarding.target);
    Some((forwarding.copy, unshaped(module, buffers, forwarding.source, result, target)?))
}

/// The type that `built` would have if `value`, a reshape of it, were a `place`.
pub(super) fn unshaped(
    module: &mut Module,
    buffers: &Buffers,
    value: Value,
    built: Value,
    place: Type,
) -> Option<Type> {
    if buffers.view(value) == buffers.view(built) {
        return Some(place).filter(|_| module.shape(place) == module.shape(module.type_of(built)));
    }
    Some(unshaping(module, value, built, place)?.last().map_or(place, |step| step.1))
}

/// What would be known if each tensor result that is only sometimes new always were, as it is under most conventions.
/// Otherwise such a result ties its operand to it in every caller, and hides what they could gain.
pub(in crate::convention) fn with_results_detached(
    module: &Module,
    graph: &CallGraph,
    context: &Context,
) -> Option<Context> {
    let mut hoped: Option<Context> = None;
    for &function in graph.functions().iter().filter(|&&function| graph.is_internal(function)) {
        for (index, origin) in context.summaries[&function].results.iter().enumerate() {
            if notes::returns_tensor(module, function, index) && origin.fresh && !origin.mutable && !origin.is_new() {
                let summary = &mut hoped.get_or_insert_with(|| context.clone()).summaries[&function];
                summary.results[index] = Origin {
                    siblings: origin.siblings.clone(),
                    ..Origin::allocated(Allocator::Heap, DEFAULT_ALIGNMENT)
                };
            }
        }
    }
    hoped
}
