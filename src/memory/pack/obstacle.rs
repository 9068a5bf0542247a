//! Why a buffer keeps its own allocation, and the warnings that say so.

use crate::analysis::call_graph::CallGraph;
use crate::diagnostic::{Diagnostic, DiagnosticKind};
use crate::dialect::{Role, notes};
use crate::ir::{Module, Op, Set};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Obstacle {
    Returned,
    Hidden,
    Parallel,
    Carried,
    Open,
    Guarded,
    Shapeless,
    Mixed,
    Recursive,
    Unsupplied,
}

/// Per obstacle, its name in a note, the reason, and what to do.
const TEXTS: [(&str, &str, &str); 10] = [
    (
        "returned",
        "it is returned, and cannot be an out-param",
        "make its sizes follow from the function's arguments; `bufsat explain` shows what stands in the way",
    ),
    (
        "hidden",
        "code that bufsat cannot see through uses it, keeps it or frees it",
        "describe unknown ops with --ops, and mark an external function's parameter `llvm.nocapture`",
    ),
    (
        "parallel",
        "it is made in a parallel or unknown region",
        "allocate one slice for each iteration before the region",
    ),
    (
        "carried",
        "loops hand it on for a number of iterations that has no bound",
        "update one buffer of the greatest size in place",
    ),
    (
        "open",
        "its size has no bound in terms of the function's arguments",
        "limit the size with `arith.minsi`, or pass it as an argument",
    ),
    (
        "guarded",
        "its size is an argument that may be valid only under a condition",
        "state the greatest value with --max-size",
    ),
    (
        "shapeless",
        "its bytes cannot be counted, or are too many",
        "give it a sized element type, and a layout with constant strides",
    ),
    ("mixed", "it may stand in for a buffer that keeps its own allocation", "see the warning for that buffer"),
    ("recursive", "its function is recursive", "turn the recursion into a loop"),
    (
        "unsupplied",
        "its function takes no workspace from its callers",
        "`bufsat explain` shows what fixes the function's signature",
    ),
];

impl Obstacle {
    pub fn note(self, module: &mut Module, alloc: Op) {
        module.set_string_attr(alloc, notes::OBSTACLE, TEXTS[self as usize].0);
    }
}

/// One for each allocation that an entry point may reach.
pub(crate) fn warnings(module: &Module) -> Vec<Diagnostic> {
    let (graph, mut reached, mut warnings) = (CallGraph::new(module), Set::default(), Vec::new());
    for component in graph.components().iter().rev() {
        if component.iter().any(|function| !graph.is_internal(*function) || reached.contains(function)) {
            reached.extend(component.iter().flat_map(|&function| graph.callees(function).chain([function])));
        }
    }
    for &function in graph.functions().iter().filter(|&function| reached.contains(function)) {
        let allocates = |&op: &Op| matches!(module.role(op), Role::Alloc | Role::Clone | Role::Realloc);
        for op in module.ops_with_buffers(function).into_iter().filter(allocates) {
            let (ty, name) = (module.type_text(module.type_of(module.result(op, 0))), module.symbol_name(function));
            let noted = TEXTS.iter().find(|row| module.str_attr(op, notes::OBSTACLE) == Some(row.0));
            let unnoted = if module.role(op) == Role::Realloc { Obstacle::Hidden } else { Obstacle::Returned };
            let &(_, reason, help) = noted.unwrap_or(&TEXTS[unnoted as usize]);
            let message: String = format!("@{name} still allocates a {ty}: {reason}");
            warnings.push(DiagnosticKind::Allocation.warning(module.span(op), message).with_help(help));
        }
    }
    warnings
}
