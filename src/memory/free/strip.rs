//! Removes the program's own deallocations of buffers that bufsat can keep track of.
//!
//! Afterwards the program frees such a buffer only where it is certain to: in the block that allocates it.

use super::owners::{Owner, Owners};
use super::threading::Threading;
use crate::analysis::call_graph::CallGraph;
use crate::analysis::summary::summarize;
use crate::diagnostic::{DiagnosticKind, Result};
use crate::dialect::Role;
use crate::ir::{Module, Op, OrderedSet, Point, Use, Value};
use crate::memory::cleanup;

pub(super) fn strip(module: &mut Module) -> Result<()> {
    let graph = CallGraph::new(module);
    let owners = Owners::new(module, &graph, &summarize(module, &graph))?;
    let (mut removed, mut guarded, mut unclear) = (Vec::new(), Vec::new(), None);
    for &(at, is_exposed) in &owners.frees {
        let buffer: Value = module.used(at);
        let Owner { unsettled, outside, .. } = owners.of(buffer);
        // A callee's own deallocations are in the list too.
        if !unsettled || module.role(at.op) == Role::Call {
            continue;
        }
        if !module.always_frees(at) {
            unclear.get_or_insert(at.op);
            continue;
        }
        let condition =
            module.parent_op(at.op).and_then(|parent| module.if_condition(parent).map(|flag| (parent, flag)));
        let is_flagged = condition.is_some_and(|(parent, flag)| {
            module.entry_block(parent, 0) == Some(module.block_of(at.op))
                && owners.is_inside_if(module, &graph, buffer, flag)
        });
        if outside && !is_flagged { &mut guarded } else { &mut removed }.push((at, is_exposed));
    }
    // A deallocation under an ownership flag seems to free a parameter, so judge again once those are gone.
    if let Some(call) = unclear {
        if removed.is_empty() {
            let message = "a function that this may call frees its argument, so it is unclear who frees the buffer";
            let error = DiagnosticKind::Ownership.error(module.span(call), message);
            return Err(error.with_help("free the argument in every such function or in none"));
        }
        guarded.clear();
    }

    let mut threading = Threading::new(&graph, &owners);
    let entry = |module: &Module, op: Op| module.ancestors(op).find(|&outer| module.role(outer) == Role::Function);
    let mut anchors: Vec<Op> = Vec::new();
    for (is_guarded, (at, is_exposed)) in
        removed.iter().map(|free| (false, *free)).chain(guarded.iter().map(|free| (true, *free)))
    {
        let (buffer, free) = (module.used(at), as_plain_free(module, at));
        anchors.extend(module.last_op(module.block_of(free)));
        if is_exposed {
            module.after(free).keep_alive(buffer);
        }
        if is_guarded {
            let is_outsider: Value = threading.is_outsider(module, buffer, free)?;
            let end: Op = module.before(free).if_then(is_outsider);
            module.place(free, Point::Before(end));
        } else {
            module.erase(free);
        }
    }
    let functions: OrderedSet<Op> = anchors.into_iter().filter_map(|op| entry(module, op)).collect();
    functions.into_iter().for_each(|function| cleanup::function(module, function));
    if unclear.is_some() { strip(module) } else { Ok(()) }
}

/// The op that frees the operand and does nothing else.
fn as_plain_free(module: &mut Module, at: Use) -> Op {
    if module.role(at.op) == Role::Realloc { module.expand_realloc(at.op) } else { at.op }
}
