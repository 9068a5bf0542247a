//! Who frees the buffers that a function returns.

use crate::analysis::buffers::{Buffers, Context, Origin};
use crate::analysis::call_graph::CallGraph;
use crate::analysis::summary::{of_body, update_callees_first};
use crate::diagnostic::{DiagnosticKind, Result};
use crate::dialect::function::Side;
use crate::dialect::notes;
use crate::dialect::{Allocator, Role};
use crate::edit::{self, SignatureEdit};
use crate::ir::{Layout, List, Map, Module, Op, OrderedSet, Set, Type, Use, Value};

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
    /// `callee` is None for an indirect call.
    pub fn of(module: &Module, graph: &CallGraph, callee: Option<Op>, index: usize, origin: &Origin) -> Handing {
        let internal: Option<Op> = callee.filter(|&callee| graph.is_internal(callee));
        match origin {
            _ if origin.is_unique() => Handing::Owned,
            Origin { fresh: false, .. } => Handing::Borrowed,
            _ if internal.is_some_and(|callee| {
                module.signature_attr(callee, Side::Results, index, notes::FLAGGED).is_some()
            }) =>
            {
                Handing::Flagged
            }
            Origin { untraced: false, .. } if module.can_compare_buffers() => Handing::Compared,
            // Nothing else would keep it from leaking.
            _ if internal.is_some() => Handing::Flagged,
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
                && Handing::of(module, graph, Some(function), index, &origins[index]) == Handing::Flagged
        };
        let flagged: List<usize> = (0..origins.len()).filter(is_flagged).collect();
        if flagged.is_empty() {
            continue;
        }
        let calls: &[Op] = graph.call_sites(function);
        let (bit, mut edit) = (module.int_type(1), SignatureEdit::new(module, function, calls));
        for &index in &flagged {
            let position: usize = edit.add(module, Side::Results, bit);
            for &call in calls {
                let flag: Value = module.result(call, position);
                module.name_value(flag, "owned");
                flags.received.insert(module.result(call, index), flag);
            }
        }
        edit.finish(module);
        flags.returned.insert(function, flagged);
    }
    flags
}

/// Adds a last parameter or result of type `i1`, and returns its position.
pub(super) fn add_flag(module: &mut Module, function: Op, calls: &[Op], side: Side) -> usize {
    let (bit, mut edit) = (module.int_type(1), SignatureEdit::new(module, function, calls));
    let position: usize = edit.add(module, side, bit);
    edit.finish(module);
    position
}

/// Makes each function for which `applies` holds return only new buffers, and takes an external
/// one to do so.
pub(super) fn clone_borrowed(
    module: &mut Module,
    graph: &CallGraph,
    applies: impl Fn(&Module, Op) -> bool,
) -> Result<()> {
    for &function in graph.functions() {
        if module.is_external(function) && applies(module, function) {
            let count = module.signature(function).1.len();
            notes::set(module, function, Side::Results, notes::TENSOR_RESULT, (0..count).map(|index| (index, true)));
        }
    }
    let ops: Vec<Op> = module.nested_ops(module.root());
    // Any parameter may then be on the device, where a clone cannot read it. Internal callers can do without one.
    let uses_device: bool = ops.iter().any(|&op| module.allocator(op) == Some(Allocator::Gpu));
    let tracks_ownership: bool = ops.iter().any(|&op| passes_ownership_on(module, op));
    let (mut context, mut outcome) = (Context::new(module, graph), Ok(()));
    update_callees_first(module, graph, &mut context, |module, context, function| {
        let buffers = Buffers::new(module, graph, context, function);
        if outcome.is_ok() && applies(module, function) && !(uses_device && graph.is_internal(function)) {
            let mut exits = module.returns(function).into_iter();
            outcome = exits.try_for_each(|exit| clone_operands(module, &buffers, exit, tracks_ownership));
        }
        of_body(module, &Buffers::new(module, graph, context, function))
    });
    outcome
}

/// Whether the op decides at run time which buffers it frees, and tells who owns the others.
fn passes_ownership_on(module: &Module, op: Op) -> bool {
    let may_free = |at: Use| module.is_memref(module.used(at)) && module.access(at).frees && !module.always_frees(at);
    module.role(op) == Role::Unknown
        && !module.operands(op).is_empty()
        && module.results(op).first().is_some_and(|&flag| module.is_truth(module.type_of(flag)))
        && may_free(Use::new(op, 0))
}

/// A program that `tracks_ownership` has handed the buffers that it manages to the caller, so a clone would leak them.
fn clone_operands(module: &mut Module, buffers: &Buffers, exit: Op, tracks_ownership: bool) -> Result<()> {
    let mut returned = Set::default();
    for index in 0..module.operands(exit).len() {
        let value = module.operand(exit, index);
        let Some(base) = buffers.base_of(value).filter(|_| module.is_memref(value)) else { continue };
        let origin: &Origin = &buffers.base(base).origin;
        let is_handed_over: bool = tracks_ownership && origin.untraced && origin.mutable;
        if is_handed_over || (origin.is_unique() && returned.insert(buffers.group_id(base))) {
            continue;
        }
        if origin.allocators.contains(&Allocator::Gpu) {
            let message =
                "the caller must own this result, but it may be memory from `gpu.alloc`, which cannot be cloned";
            let error = DiagnosticKind::Ownership.error(module.span(exit), message);
            return Err(
                error.with_help("return a new buffer on every path and only once, or make the function private")
            );
        }
        let clone = module.before(exit).clone_buffer(value);
        module.set_operand(Use::new(exit, index), clone);
    }
    Ok(())
}

/// Sees to it that the callers of a function with a fixed signature can tell which results are theirs to free.
pub(super) fn make_ownership_plain(module: &mut Module) {
    let graph = CallGraph::new(module);
    let mut context = Context::new(module, &graph);
    let mut unclear: OrderedSet<Op> = OrderedSet::default();
    update_callees_first(module, &graph, &mut context, |module, context, function| {
        let summary = of_body(module, &Buffers::new(module, &graph, context, function));
        let mut is_changed: bool = false;
        for (index, origin) in summary.results.iter().enumerate().filter(|_| !graph.is_internal(function)) {
            let declared: Type = module.signature(function).1[index];
            // Callers outside the module could not tell a constant from a new buffer, nor a copy from either.
            let is_constant_or_new: bool = origin.fresh && origin.foreign && !origin.mutable && !origin.exposed;
            if is_constant_or_new
                && origin.params.is_empty()
                && origin.siblings.is_empty()
                && origin.allocators[..] == [Allocator::Heap]
                && takes_plain_buffer(module, declared)
            {
                edit::detach_aligned_result(module, function, index, origin.strictest_alignment);
                is_changed = true;
            } else if origin.fresh && Handing::of(module, &graph, None, index, origin) == Handing::Borrowed {
                unclear.insert(function);
            }
        }
        if is_changed { of_body(module, &Buffers::new(module, &graph, context, function)) } else { summary }
    });
    // A worker can return a flag.
    for function in unclear.into_iter().filter(|&function| !graph.call_sites(function).is_empty()) {
        edit::split_off_worker(module, function, graph.call_sites(function));
    }
}

pub(super) fn takes_plain_buffer(module: &mut Module, declared: Type) -> bool {
    module.memref(declared).is_some_and(|memref| memref.shape.is_some()) && {
        let plain: Type = module.with_layout(declared, Layout::Identity);
        module.always_casts(plain, declared)
    }
}
