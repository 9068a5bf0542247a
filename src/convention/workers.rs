//! Gives a function's body more than one signature: a private worker behind a fixed one, or a clone for each group of
//! callers that agree.

use super::instance::Instance;
use super::rules::convention::Core;
use crate::analysis::buffers::{Buffers, Context};
use crate::analysis::call_graph::CallGraph;
use crate::analysis::grants::promised_by;
use crate::analysis::refinement::is_identity;
use crate::dialect::function::Side;
use crate::dialect::{Role, notes};
use crate::edit::{clone_function, split_off_worker};
use crate::ir::{List, Map, Module, Op, OrderedMap, Point, Value};

/// A function whose callers fall into more groups is not cloned.
const GROUP_LIMIT: usize = 4;

const FLAG: &str = "flag";
const LAYOUT: &str = "layout";
const DONATION: &str = "donation";

/// By function and by what its callers disagree on, the groups of calls that agree.
pub(super) type Partitions = Map<Op, Vec<(&'static str, Vec<Vec<Op>>)>>;

pub(super) fn is_fixed_but_called(module: &Module, graph: &CallGraph, function: Op) -> bool {
    let (params, results) = module.signature(function);
    let calls: &[Op] = graph.call_sites(function);
    // A worker's callers would take it for a tensor, and could pass a copy in place of the buffer that must be written.
    let is_destination = |index: usize| {
        let has = |name: &str| module.param_has(function, index, name);
        has(notes::TENSOR) && has("bufferization.writable") && !has(notes::WRITABLE)
    };
    !graph.is_internal(function)
        && !(0..params.len()).any(is_destination)
        && !module.is_external(function)
        && !module.is_verbatim(function)
        // The linker may put another body in its place, which the module's own calls must then reach.
        && module.attr(function, "llvm.linkage").is_none()
        && !calls.is_empty()
        && calls.iter().all(|&call| graph.caller(call).is_some())
        && (params.iter().chain(results).any(|&ty| module.memref(ty).is_some())
            || module.nested_ops(function).iter().any(|&op| module.role(op) == Role::Alloc))
}

pub(super) fn partitions(module: &Module, graph: &CallGraph, context: &Context) -> Partitions {
    let is_shared = |function: Op| {
        graph.is_internal(function) && !graph.is_recursive(function) && graph.call_sites(function).len() > 1
    };
    let mut donations: Map<Op, List<i64>> = Map::default();
    for &caller in graph.functions() {
        let calls: Vec<Op> =
            graph.calls_in(caller).iter().copied().filter(|&call| graph.callee(call).is_some_and(is_shared)).collect();
        if !calls.is_empty() {
            let buffers = Buffers::new(module, graph, context, caller);
            donations.extend(calls.into_iter().map(|call| {
                (call, promised_by(module, &buffers, call).iter().map(|grant| grant.disposable.into()).collect())
            }));
        }
    }
    let of_function = |function: Op| {
        let per_operand =
            |call: Op, key: &dyn Fn(Value) -> i64| module.operands(call).iter().map(|&operand| key(operand)).collect();
        let is_slice = |operand: Value| {
            let source: Value = module.strip_casts(operand);
            module.viewed(source).is_some() && !is_identity(module, module.type_of(source))
        };
        type Key<'a> = &'a dyn Fn(Op) -> List<i64>;
        let keys: [(&'static str, Key); 3] = [
            (FLAG, &|call| per_operand(call, &|operand| flag(module, operand).unwrap_or(-1))),
            (LAYOUT, &|call| per_operand(call, &|operand| is_slice(operand).into())),
            (DONATION, &|call| donations[&call].clone()),
        ];
        let partition = |(what, key): (&'static str, &dyn Fn(Op) -> List<i64>)| {
            let mut groups: OrderedMap<List<i64>, Vec<Op>> = OrderedMap::default();
            graph.call_sites(function).iter().for_each(|&call| groups.entry(key(call)).or_default().push(call));
            (2..=GROUP_LIMIT).contains(&groups.len()).then(|| (what, groups.into_values().collect()))
        };
        (function, keys.into_iter().filter_map(partition).collect())
    };
    let can_copy = |function: Op| {
        !module.is_verbatim(function) && module.nested_ops(function).iter().all(|&op| !module.is_verbatim(op))
    };
    graph
        .functions()
        .iter()
        .copied()
        .filter(|&function| is_shared(function) && can_copy(function))
        .map(of_function)
        .collect()
}

fn flag(module: &Module, value: Value) -> Option<i64> {
    module.constant_int(value).filter(|_| module.is_truth(module.type_of(value))).map(|truth| truth & 1)
}

/// The groups of calls that the instance would give a clone each, besides the group that keeps the function.
pub(super) fn cloned_for<'p>(partitions: &'p Partitions, function: Op, instance: &Instance) -> &'p [Vec<Op>] {
    let is_named = |what: &str| {
        instance
            .arguments
            .iter()
            .flatten()
            .any(|argument| matches!(argument, super::instance::Datum::Text(text) if *text == what))
    };
    let found = partitions.get(&function).into_iter().flatten().find(|(what, _)| is_named(what));
    found.filter(|_| instance.core() == Some(Core::Clones)).map_or(&[], |(_, groups)| groups)
}

/// Callees must come before their callers, so that a clone calls what its original does.
pub(super) fn apply(
    module: &mut Module,
    graph: &CallGraph,
    partitions: &Partitions,
    function: Op,
    instance: &Instance,
) {
    if instance.core() == Some(Core::Wrapper) {
        split_off_worker(module, function, graph.call_sites(function));
        // Like any private function's, the worker's arguments are its own where its callers say so.
        let Some(worker) = module.next_op(function) else { return };
        let tensors: Vec<bool> =
            (0..module.params(worker).len()).map(|index| module.param_has(worker, index, notes::TENSOR)).collect();
        return notes::set(module, worker, Side::Params, notes::WRITABLE, tensors.into_iter().enumerate());
    }
    for (number, calls) in cloned_for(partitions, function, instance).iter().enumerate().rev() {
        let worker: Op = if number == 0 { function } else { clone_function(module, function, calls) };
        for (index, param) in module.params(worker).to_vec().into_iter().enumerate() {
            let mut flags = calls.iter().map(|&call| flag(module, module.operand(call, index)));
            if let Some(truth) = flags.next().flatten().filter(|&truth| flags.all(|other| other == Some(truth))) {
                let constant: Value = module.at(Point::Start(module.defining_block(param))).boolean(truth != 0);
                module.replace_uses(param, constant);
            }
        }
    }
}
