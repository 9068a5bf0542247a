//! Finds the functions that must keep their tensors.

use super::options::Options;
use crate::analysis::call_graph::CallGraph;
use crate::diagnostic::{Diagnostic, DiagnosticKind};
use crate::dialect::{Role, quant};
use crate::ir::{AttrKind, Map, Module, Op, OrderedSet, Set, Type, TypeKind, Value};

const SPARSE: &str = "a sparse tensor is not one buffer";

pub(super) struct Survey {
    /// The functions, and perhaps the root, that stay as they are.
    pub untouched: Set<Op>,
    pub function_values: Vec<Value>,
}

impl Survey {
    pub fn new(
        module: &Module,
        calls: &CallGraph,
        options: &Options,
        stores_integers: bool,
        warnings: &mut Vec<Diagnostic>,
    ) -> Survey {
        let (mut untouched, mut function_values, mut is_sparse) = (OrderedSet::default(), Vec::new(), false);
        let mut verdicts: Map<Type, Option<&str>> = Map::default();
        let mut verdict = |ty: Type| {
            let is_stored = || stores_integers && quant::storage_width(module, module.element_type(ty)).is_some();
            *verdicts.entry(ty).or_insert_with(|| unbufferizable(module, ty).filter(|&it| it == SPARSE || !is_stored()))
        };
        for op in module.nested_ops(module.root()) {
            let arguments = module.blocks_in(op).flat_map(|block| module.args(block));
            let mut trouble = None;
            for &value in module.results(op).iter().chain(arguments) {
                match module.type_kind(module.type_of(value)) {
                    TypeKind::Function { .. } => function_values.push(value),
                    TypeKind::Tensor { .. } => trouble = trouble.or(verdict(module.type_of(value))),
                    _ => {}
                }
            }
            if module.is_external(op) && module.role(op) == Role::Function {
                let (inputs, results) = module.signature(op);
                trouble = inputs.iter().chain(results).find_map(|&ty| verdict(ty));
            }
            if options.conventions && trouble.is_none() && hands_out_new_tensor(module, op) {
                trouble = Some("a buffer that this region made and yielded could never be freed");
            }
            let mut named = module.operands(op).iter().chain(module.results(op));
            let hides = module.hides_types(op) && named.any(|&value| module.is_tensor(value));
            if trouble.is_none() && !hides {
                continue;
            }
            is_sparse |= trouble == Some(SPARSE);
            let function =
                std::iter::once(op).chain(module.ancestors(op)).find(|&it| module.role(it) == Role::Function);
            if untouched.insert(function.unwrap_or(module.root())) {
                warnings.push(match trouble {
                    Some(trouble) => keeps_tensors(module, op, trouble),
                    None => {
                        keeps_tensors(module, op, &format!("the syntax of `{}` hides its types", module.op_name(op)))
                            .with_help("print the input with `--mlir-print-op-generic`")
                    }
                });
            }
        }
        if is_sparse && options.bufferize_function_boundaries {
            let first = untouched.len();
            leave_to_sparsifier(module, calls, &function_values, &mut untouched);
            let cause = "it exchanges them with code that is left for MLIR's sparsifier";
            let bodies = untouched.iter().skip(first).filter(|&&it| it != module.root() && !module.is_external(it));
            warnings.extend(bodies.map(|&function| keeps_tensors(module, function, cause)));
        }
        Survey { untouched: untouched.into_iter().collect(), function_values }
    }
}

/// Whether the op is of another dialect, and a region of it yields tensors and has an op that might get a new buffer.
fn hands_out_new_tensor(module: &Module, op: Op) -> bool {
    let has_tensor = |values: &[Value]| values.iter().any(|&value| module.is_tensor(value));
    let makes_tensor = |inner: Op| {
        has_tensor(module.results(inner))
            && module.row_index(inner).is_some()
            && !matches!(module.role(inner), Role::Constant | Role::ToTensor)
    };
    let mut exits = module.regions(op).iter().flat_map(|&region| module.exits(region));
    module.row_index(op).is_none()
        && module.role(op) == Role::Unknown
        && exits.any(|exit| has_tensor(module.operands(exit)))
        && module.blocks_in(op).flat_map(|block| module.ops_in(block)).any(makes_tensor)
}

fn keeps_tensors(module: &Module, op: Op, cause: &str) -> Diagnostic {
    DiagnosticKind::NotBufferized.warning(module.span(op), format!("this function keeps its tensors: {cause}"))
}

/// The sparsifier bufferizes what is left, and refuses a function that is on tensors only in part. So no tensor may
/// pass between a function that stays and one that does not.
fn leave_to_sparsifier(module: &Module, calls: &CallGraph, function_values: &[Value], untouched: &mut OrderedSet<Op>) {
    let passes_tensors = |function: &Op| {
        let (inputs, results) = module.signature(*function);
        inputs.iter().chain(results).any(|&ty| module.is_tensor_type(ty))
    };
    let owner = |op: Op| module.ancestors(op).find(|&owner| module.role(owner) == Role::Function);
    // A function value keeps the type that it has.
    for &value in function_values {
        let (inputs, results) = module.sides(module.type_of(value));
        if inputs.iter().chain(results).any(|&ty| module.is_tensor_type(ty)) {
            untouched.extend(module.uses(value).iter().filter_map(|at| owner(at.op)));
            untouched.extend(module.defining_op(value).and_then(|op| calls.lookup(module, op, "value")));
        }
    }
    let mut next = 0;
    while let Some(&function) = untouched.get_index(next) {
        next += 1;
        if function == module.root() {
            continue;
        }
        untouched.extend(calls.calls_in(function).iter().filter_map(|&call| calls.callee(call)).filter(passes_tensors));
        if passes_tensors(&function) {
            untouched.extend(calls.call_sites(function).iter().filter_map(|&call| calls.caller(call)));
        }
    }
}

/// Why no memref can stand for a tensor of type `ty`.
pub(super) fn unbufferizable(module: &Module, ty: Type) -> Option<&'static str> {
    let TypeKind::Tensor { element, encoding, .. } = module.type_kind(ty) else { return None };
    let is_sparse = encoding.is_some_and(|encoding| {
        matches!(module.attr_kind(encoding), AttrKind::Opaque(text) if module.text(*text).starts_with("#sparse_tensor"))
    });
    match module.type_kind(*element) {
        _ if is_sparse => Some(SPARSE),
        // Only a dialect knows which of its types a memref can hold.
        TypeKind::Opaque(name)
            if !module.str(*name).starts_with("!ptr.ptr") && !module.source_map.memref_elements.contains(element) =>
        {
            Some("no memref in this file shows that one can hold elements of this type")
        }
        TypeKind::Tuple(_) | TypeKind::Function { .. } | TypeKind::Tensor { .. } => {
            Some("a memref cannot hold elements of this type")
        }
        _ => None,
    }
}
