//! What callers can promise about the parameters of the functions they call.

use super::buffers::{BaseId, Buffers, Context, Grant};
use super::call_graph::CallGraph;
use crate::dialect::function::Side;
use crate::dialect::notes;
use crate::ir::{List, Map, Module, Op, Value};

/// Writes into the IR what call sites promise.
pub(crate) fn record(module: &mut Module, graph: &CallGraph, context: &Context) {
    for &function in graph.functions() {
        let grants: List<Grant> = module.params(function).iter().map(|&param| context.grant(param)).collect();
        notes::set(
            module,
            function,
            Side::Params,
            notes::EXCLUSIVE,
            grants.iter().map(|grant| grant.exclusive).enumerate(),
        );
        notes::set(
            module,
            function,
            Side::Params,
            notes::DISPOSABLE,
            grants.iter().map(|grant| grant.disposable).enumerate(),
        );
    }
}

/// What is granted to recursive functions, whose grants depend on each other.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Outlook {
    /// Nothing.
    Certain,
    /// What one look at each call allows. It is good for estimates, and not for legality.
    Hopeful,
}

/// Grants the parameters of `function` all that its contract allows. Its call sites then take back
/// what they cannot promise.
pub(crate) fn grant_hopefully(
    module: &Module,
    graph: &CallGraph,
    context: &mut Context,
    function: Op,
    outlook: Outlook,
) {
    let is_internal = graph.is_internal(function);
    for (index, &param) in module.params(function).iter().enumerate().filter(|(_, param)| module.is_memref(**param)) {
        let was_tensor: bool = module.param_has(function, index, notes::TENSOR);
        let (exclusive, is_writable) = (is_internal || was_tensor, module.param_has(function, index, notes::WRITABLE));
        let is_called = is_internal && !graph.call_sites(function).is_empty();
        let disposable = (is_writable || is_called)
            && !graph.is_named_elsewhere(function)
            && !is_marked_read_only(module, function, index);
        let is_known = outlook == Outlook::Hopeful || !graph.is_recursive(function);
        context.grants.insert(
            param,
            Grant {
                was_tensor,
                exclusive: exclusive && is_known,
                disposable: disposable && is_known,
                ..Grant::default()
            },
        );
    }
}

pub(crate) fn is_marked_read_only(module: &Module, function: Op, index: usize) -> bool {
    let marked = module.signature_attr(function, Side::Params, index, "bufferization.writable");
    marked.is_some_and(|attr| module.as_int(attr) == Some(0))
        || module.param_has(function, index, "llvm.readonly")
        || (module.param_has(function, index, notes::TENSOR) && !module.param_has(function, index, notes::WRITABLE))
}

/// What one call can promise for each of its operands.
pub(crate) fn promised_by(module: &Module, buffers: &Buffers, call: Op) -> List<Grant> {
    let summary = buffers.callee(call);
    let bases = || module.operands(call).iter().map(|&operand| buffers.base_of(operand));
    let mut passed: Map<BaseId, (usize, bool)> = Map::default();
    for (index, base) in bases().enumerate().filter_map(|(index, base)| Some((index, base?))) {
        let (count, is_written) = passed.entry(buffers.group_id(base)).or_default();
        *count += 1;
        *is_written |= summary.is_none_or(|summary| summary.params[index].writes);
    }
    let promise = |operand: Value, base: BaseId| {
        let (count, is_written) = passed[&buffers.group_id(base)];
        let is_reachable = buffers.group(base).is_shared || buffers.family(base).is_exposed;
        let is_disturbed = is_reachable && summary.is_none_or(|summary| summary.touches_shared);
        let exclusive = !is_disturbed && (count == 1 || !is_written);
        let is_dying = count == 1 && buffers.is_ours(base) && !buffers.is_live_after(module, base, call);
        Grant {
            exclusive,
            disposable: exclusive && is_dying && !buffers.may_repeat_elements(module, operand),
            ..Grant::default()
        }
    };
    let operands = module.operands(call).iter().copied().zip(bases());
    operands.map(|(operand, base)| base.map_or(Grant::default(), |base| promise(operand, base))).collect()
}

/// Takes back from the callee what `call` cannot promise.
pub(crate) fn restrict(module: &Module, context: &mut Context, callee: Op, promised: &[Grant]) {
    for (param, promised) in module.params(callee).iter().zip(promised) {
        if let Some(grant) = context.grants.get_mut(param) {
            grant.exclusive &= promised.exclusive;
            grant.disposable &= promised.disposable;
        }
    }
}
