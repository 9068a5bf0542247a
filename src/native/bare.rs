//! Checks the functions that take bare pointers, and makes the buffers that they return or free fit one pointer.
//!
//! A descriptor has the address of the allocation and that of the elements. MLIR passes the second as a bare argument
//! and the first as a bare result, and the receiver takes it for both. So they must be equal where the other is used.

use crate::analysis::buffers::Context;
use crate::analysis::call_graph::CallGraph;
use crate::analysis::provenance::Provenance;
use crate::diagnostic::{Diagnostic, DiagnosticKind, Result};
use crate::dialect::build::DEFAULT_ALIGNMENT;
use crate::dialect::{Role, View};
use crate::ir::{Module, Op, Set, Value};

/// What `malloc` gives on 64-bit targets.
const HEAP_ALIGNMENT: u64 = 16;

pub(super) fn enforce(module: &mut Module, context: &Context) -> Result<()> {
    let mut functions: Vec<Op> = module.function_types().into_keys().collect();
    functions.retain(|&function| module.takes_bare_pointers(function));
    if functions.is_empty() {
        return Ok(());
    }
    functions.sort_by_key(|&function| module.span(function));
    functions.iter().try_for_each(|&function| check_signature(module, function))?;
    let graph = CallGraph::new(module);
    let provenance = Provenance::new(module, &graph);
    let assumed = provenance.assumed_alignments();
    let (mut checked, mut seen, mut allocs) = (Set::default(), Set::default(), Vec::new());
    for function in functions {
        let returned: Vec<Value> =
            module.returns(function).iter().flat_map(|&exit| module.operands(exit)).copied().collect();
        for &result in &returned {
            let sources = provenance.sources(result, &mut checked, |outer| !module.takes_bare_pointers(outer));
            sources.into_iter().try_for_each(|source| check_returned(module, function, source))?;
        }
        let accesses = context.summaries.get(&function).into_iter().flat_map(|summary| &summary.params);
        let freed = module.params(function).iter().zip(accesses).filter(|(_, access)| access.frees);
        for buffer in returned.into_iter().chain(freed.map(|(&param, _)| param)) {
            for source in provenance.sources(buffer, &mut seen, |_| true) {
                let Some(alloc) = module.defining_op(source).filter(|&op| module.role(op) == Role::Alloc) else {
                    continue;
                };
                check_alignment(module, function, alloc, assumed.get(&source).copied())?;
                allocs.push(alloc);
            }
        }
    }
    allocs.into_iter().for_each(|alloc| _ = module.remove_attr(alloc, "alignment"));
    Ok(())
}

fn refusal(module: &Module, function: Op, at: Op, why: String) -> Diagnostic {
    let message = format!("`@{}` cannot use bare pointers: {why}", module.symbol_name(function));
    DiagnosticKind::BarePointer.error(module.span(at), message)
}

fn check_signature(module: &Module, function: Op) -> Result<()> {
    let (params, results) = module.signature(function);
    for (side, types) in [("argument", params), ("result", results)] {
        for (index, &ty) in types.iter().enumerate() {
            if let Some(obstacle) = module.bare_pointer_obstacle(ty) {
                let why = format!("{side} {index} is a `{}`, {obstacle}", module.type_text(ty));
                return Err(refusal(module, function, function, why).with_help(
                    "make the type static, or pass descriptors: give `llvm.bareptr` to the other functions only",
                ));
            }
        }
    }
    Ok(())
}

fn check_returned(module: &Module, function: Op, source: Value) -> Result<()> {
    let Some(op) = module.defining_op(source) else { return Ok(()) };
    let what: &str = match module.role(op) {
        Role::GetGlobal => "global",
        Role::View(View::Bytes) if module.constant_int(module.operand(op, 1)) != Some(0) => "view",
        _ => return Ok(()),
    };
    let why = format!("it may return this {what}, and MLIR returns the address of an allocation");
    Err(refusal(module, function, op, why).with_help("return a copy, or a tensor"))
}

/// The default alignment is a preference, which may go.
fn check_alignment(module: &Module, function: Op, alloc: Op, assumed: Option<u64>) -> Result<()> {
    let stated = module.int_attr(alloc, "alignment").map(|bytes| bytes as u64).filter(|&it| it > DEFAULT_ALIGNMENT);
    let natural: Option<u64> = module.element_bytes(module.element_type(module.type_of(module.result(alloc, 0))));
    match stated.max(assumed).max(natural).filter(|&bytes| bytes > HEAP_ALIGNMENT) {
        None => Ok(()),
        Some(bytes) => {
            let why =
                format!("it returns or frees this buffer, which one pointer cannot keep aligned to {bytes} bytes");
            Err(refusal(module, function, alloc, why).with_help("let the caller allocate and free the buffer"))
        }
    }
}
