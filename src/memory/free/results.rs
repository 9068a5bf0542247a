//! Who frees the buffers that a function returns.

use crate::analysis::buffers::{Buffers, Context, Origin};
use crate::analysis::call_graph::CallGraph;
use crate::analysis::summary::{of_body, update_callees_first};
use crate::diagnostic::{Diagnostic, DiagnosticKind};
use crate::dialect::function::Side;
use crate::ir::{List, Map, Mask, Module, Op, Set, TensorBoundary, Use, Value};

/// How a result reaches the caller.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Handing {
    Owned,
    Borrowed,
    /// A further `i1` result says whether the caller owns it.
    Flagged,
    /// The signature is fixed, so the caller compares it with the buffers that it may be.
    Compared,
}

impl Handing {
    pub fn of(module: &Module, graph: &CallGraph, function: Op, origin: &Origin) -> Handing {
        match origin {
            _ if origin.is_unique() => Handing::Owned,
            Origin { fresh: false, .. } => Handing::Borrowed,
            _ if graph.is_internal(function) => Handing::Flagged,
            Origin { foreign: false, .. } if module.can_compare_buffers() => Handing::Compared,
            _ => Handing::Borrowed,
        }
    }
}

#[derive(Default)]
pub(super) struct Flags {
    /// Per function, the results that have a flag.
    pub returned: Map<Op, List<usize>>,
    /// Per result of a call, its flag.
    pub received: Map<Value, Value>,
}

/// Extends signatures and calls by the flags. The returns are still to be given theirs.
pub(super) fn add_flags(module: &mut Module, graph: &CallGraph, context: &Context) -> Flags {
    let mut flags = Flags::default();
    for &function in graph.functions() {
        let origins = &context.summaries[&function].results;
        let is_flagged = |&index: &usize| {
            module.memref(module.signature(function).1[index]).is_some()
                && Handing::of(module, graph, function, &origins[index]) == Handing::Flagged
        };
        let flagged: List<usize> = (0..origins.len()).filter(is_flagged).collect();
        if flagged.is_empty() {
            continue;
        }
        let (bit, mut attrs) = (module.int_type(1), module.signature_attrs(function, Side::Results));
        let (params, results) = module.signature(function);
        let results: Vec<_> = results.iter().copied().chain(flagged.iter().map(|_| bit)).collect();
        attrs.resize(results.len(), None);
        module.set_signature(function, params.to_vec(), results);
        module.set_signature_attrs(function, Side::Results, &attrs);
        for &call in graph.call_sites(function) {
            module.remove_attr(call, "res_attrs");
            for &index in &flagged {
                let flag = module.add_result(call, bit);
                module.name_value(flag, "owned");
                flags.received.insert(module.result(call, index), flag);
            }
        }
        flags.returned.insert(function, flagged);
    }
    flags
}

/// Makes each function for which `applies` holds return only new buffers, and takes an external
/// one to do so.
pub(super) fn clone_borrowed(module: &mut Module, graph: &CallGraph, applies: impl Fn(&Module, Op) -> bool) -> Context {
    for &function in graph.functions() {
        if module.is_external(function) && applies(module, function) {
            let count = module.signature(function).1.len();
            let known: TensorBoundary = module.boundaries.get(&function).cloned().unwrap_or_default();
            module
                .boundaries
                .insert(function, TensorBoundary { tensor_results: Mask::from_elem(true, count), ..known });
        }
    }
    let mut context = Context::default();
    update_callees_first(module, graph, &mut context, |module, context, function| {
        let buffers = Buffers::new(module, graph, context, function);
        // A constant can be cloned unnoticed, and callers could not tell it from a new buffer.
        let is_unclear = |origin: &Origin| {
            origin.fresh
                && !origin.mutable
                && origin.params.is_empty()
                && Handing::of(module, graph, function, origin) == Handing::Borrowed
        };
        if applies(module, function) || of_body(module, &buffers).results.iter().any(is_unclear) {
            module.returns(function).into_iter().for_each(|exit| clone_operands(module, &buffers, exit));
        }
        of_body(module, &Buffers::new(module, graph, context, function))
    });
    context
}

fn clone_operands(module: &mut Module, buffers: &Buffers, exit: Op) {
    let mut returned = Set::default();
    for index in 0..module.operands(exit).len() {
        let value = module.operand(exit, index);
        let Some(base) = buffers.base_of(value).filter(|_| module.is_memref(value)) else { continue };
        if !(buffers.base(base).origin.is_unique() && returned.insert(buffers.group_id(base))) {
            let clone = module.before(exit).clone_buffer(value);
            module.set_operand(Use::new(exit, index), clone);
        }
    }
}

/// Warns of each called function that returns a new buffer on only some paths, and cannot say on which.
pub(super) fn unclear(module: &Module, graph: &CallGraph, context: &Context) -> Vec<Diagnostic> {
    let is_unclear = |&&function: &&Op| {
        let mut origins = context.summaries[&function].results.iter();
        !graph.call_sites(function).is_empty()
            && origins.any(|origin| origin.fresh && Handing::of(module, graph, function, origin) == Handing::Borrowed)
    };
    let warn = |&function: &Op| {
        DiagnosticKind::Ownership
            .warning(module.span(function), "a result of this function is new on only some paths, so it is not freed")
            .with_help("return a new buffer on every path, or make the function private and call it only by name")
    };
    graph.functions().iter().filter(is_unclear).map(warn).collect()
}
