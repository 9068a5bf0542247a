//! What the text of a module says about who frees a buffer, on the paths that a run does not take too.

use super::symbols::Symbols;
use crate::diagnostic::Span;
use crate::ir::{Module, Op, Set, Value};

/// The ops whose buffers may be stored in memory. Any memref that goes into an op is taken to come out of it.
pub(super) fn stored_sites(module: &Module) -> Set<Span> {
    let (ops, symbols) = (module.nested_ops(module.root()), Symbols::new(module));
    let source = |&value: &Value| {
        module
            .is_memref(value)
            .then(|| module.defining_op(value).unwrap_or_else(|| module.block_owner(module.defining_block(value))))
    };
    let stores = ops.iter().filter(|&&op| module.op_name(op).ends_with(".store"));
    let mut open: Vec<Op> = stores.filter_map(|&store| source(module.operands(store).first()?)).collect();
    let may_call = |call: Op, function: Op| match module.op_name(call) {
        "func.call" => symbols.resolve(module, call, "callee").is_ok_and(|callee| callee == function),
        name => name == "func.call_indirect" && module.op_name(function) == "func.func",
    };
    let mut reached = Set::default();
    while let Some(op) = open.pop() {
        if reached.insert(op) {
            let exits = module.blocks_in(op).filter_map(|block| module.last_op(block));
            open.extend(exits.chain([op]).flat_map(|op| module.operands(op)).filter_map(source));
            if module.op_name(op).starts_with("func.") {
                open.extend(ops.iter().filter(|&&other| may_call(op, other) || may_call(other, op)));
            }
        }
    }
    reached.into_iter().map(|op| module.span(op)).collect()
}

/// Whether every return gives a view of one and the same parameter or global as this result.
pub(super) fn is_plainly_borrowed(module: &Module, function: Op, result: usize) -> bool {
    let is_view = |&op: &Op| {
        let name = module.op_name(op).strip_prefix("memref.").unwrap_or_default();
        ["cast", "view", "shape", "transpose"].iter().any(|end| name.ends_with(end))
    };
    let root = |exit: Op| {
        let source = |&value: &Value| module.defining_op(value).filter(is_view).map(|view| module.operand(view, 0));
        std::iter::successors(Some(module.operand(exit, result)), source).last()
    };
    let roots: Set<Value> = module.returns(function).into_iter().filter_map(root).collect();
    let is_global = |root| module.defining_op(root).is_some_and(|op| module.op_name(op) == "memref.get_global");
    roots.len() == 1 && roots.into_iter().all(|root| is_global(root) || module.params(function).contains(&root))
}
