//! Turns a function's temporaries into parameters.

use super::hoist::Carried;
use super::pack::size_function::SizeFunctions;
use crate::analysis::bounds::{Formulas, Polynomial};
use crate::analysis::buffers::{BaseId, Buffers, Kind};
use crate::analysis::sizes::Size;
use crate::analysis::summary::{self, Summary};
use crate::dialect::build::DEFAULT_ALIGNMENT;
use crate::dialect::function::{SIZE_FUNCTION, Side, WORKSPACE};
use crate::dialect::views::Extent;
use crate::dialect::{Role, notes};
use crate::edit::{Computer, SignatureEdit, Term, measure};
use crate::ir::{AttrKind, Builder, DYNAMIC, Def, List, Map, Module, Op, Point, Value};

/// How many ops deep a caller recomputes a size.
const SIZE_DEPTH: usize = 6;

/// A function takes at most this many temporaries from its caller, one by one.
pub(crate) const SCRATCH_LIMIT: usize = 64;

/// An arena whose size is made of more atoms stays with its function, or each level of calls could double the code.
const ATOM_LIMIT: usize = 512;

/// A buffer that a function took over from its body to its parameters.
#[derive(Clone, Debug)]
pub(crate) struct Temporary {
    pub(super) buffer: Value,
    alloc: Op,
    pub is_workspace: bool,
    pub alignment: u64,
    /// One per axis. Empty for a workspace of dynamic size.
    sizes: Vec<Term>,
    /// For that of an entry point, the call that gives its size, as text.
    size_call: Option<String>,
}

impl Temporary {
    /// One per axis. A `?` stands for the size of a workspace that calls in the module work out for themselves.
    pub fn describe_sizes(&self, module: &Module, param: &dyn Fn(usize) -> String) -> Vec<String> {
        match &self.sizes[..] {
            [] if self.is_workspace => vec![self.size_call.clone().unwrap_or_else(|| "?".into())],
            sizes => sizes.iter().map(|size| size.describe_with(module, param)).collect(),
        }
    }
}

/// Returns the function's new summary and parameters, which each call now allocates. `arenas` has the bytes of each.
/// A function that callers outside the module may see takes only those.
pub(super) fn promote_temporaries(
    module: &mut Module,
    buffers: &Buffers,
    formulas: &Formulas,
    arenas: &Map<Value, Polynomial>,
) -> (Summary, Vec<Temporary>) {
    let (function, carried) = (buffers.timeline.function, Carried::new(module, buffers));
    let (Some(entry), is_internal) = (module.entry_block(function, 0), buffers.graph.is_internal(function)) else {
        return (summary::of_body(module, buffers), Vec::new());
    };
    let calls: &[Op] = buffers.graph.call_sites(function);
    let temporary = |base: BaseId| {
        let buffer = buffers.base(base).value;
        if module.takes_bare_pointers(function) && module.bare_pointer_obstacle(module.type_of(buffer)).is_some() {
            return None;
        }
        let (alloc, bytes) = (module.defining_op(buffer)?, arenas.get(&buffer));
        let sizes: Vec<Term> = match bytes {
            Some(bytes) if !calls.is_empty() && formulas.atoms_of([bytes]).len() > ATOM_LIMIT => return None,
            Some(bytes) => bytes.as_number().map(|bytes| Term::Int(bytes as i64)).into_iter().collect(),
            None => {
                // A size that is computed under a condition may be valid only there.
                let is_inevitable = module.operands(alloc).is_empty() || module.block_of(alloc) == entry;
                (is_internal && is_inevitable && carried.reaches_entry(module, buffers, base, alloc)).then_some(())?;
                let size = |size: Extent| {
                    size.value().map_or(Some(Term::Int(size.number())), |value| term_of(module, function, value, 0))
                };
                module.stated_sizes(buffer)?.into_iter().map(size).collect::<Option<_>>()?
            }
        };
        let alignment: u64 = buffers.base(base).origin.alignment.unwrap_or(0).max(DEFAULT_ALIGNMENT);
        Some(Temporary { buffer, alloc, is_workspace: bytes.is_some(), alignment, sizes, size_call: None })
    };
    let allocs = buffers.ids().filter(|&base| buffers.base(base).kind == Kind::Alloc);
    let mut temporaries: Vec<Temporary> = allocs.filter_map(temporary).take(arenas.len() + 2 * SCRATCH_LIMIT).collect();
    let scratch: Vec<Value> = temporaries.iter().map(|temporary| temporary.buffer).collect();
    let summary: Summary = summary::with_scratch(module, buffers, &scratch);
    if temporaries.is_empty() {
        return (summary, Vec::new());
    }
    let (mut edit, mut size_functions) = (SignatureEdit::new(module, function, calls), SizeFunctions::after(function));
    for temporary in &mut temporaries {
        let (buffer, alloc) = (temporary.buffer, temporary.alloc);
        let position: usize = edit.add(module, Side::Params, module.type_of(buffer));
        let param: Value = module.params(function)[position];
        module.name_value(param, if temporary.is_workspace { "workspace" } else { "scratch" });
        let stated = |name: &str| module.kind_of_attr(alloc, name).cloned();
        let mut attrs: Vec<(&str, Option<AttrKind>)> = vec![
            (notes::EXCLUSIVE, Some(AttrKind::Unit)),
            (notes::DISPOSABLE, Some(AttrKind::Unit)),
            (notes::UNDEFINED, Some(AttrKind::Unit)),
            (notes::ARENA, stated(notes::ARENA)),
            (notes::EXPECTED_BYTES, stated(notes::EXPECTED_BYTES)),
            (WORKSPACE, (!is_internal).then_some(AttrKind::Unit)),
            ("llvm.align", stated("alignment").filter(|_| temporary.alignment > DEFAULT_ALIGNMENT && !is_internal)),
        ];
        let bytes: Option<&Polynomial> = arenas.get(&buffer).filter(|bytes| bytes.as_number().is_none());
        if let Some(bytes) = bytes.filter(|_| !is_internal) {
            let (name, call) = size_functions.add(module, buffers.context, formulas, bytes);
            attrs.push((SIZE_FUNCTION, Some(AttrKind::String(module.intern(&name)))));
            temporary.size_call = Some(call);
        }
        for (name, attr) in attrs.into_iter().filter(|(_, attr)| attr.is_some()) {
            edit.set_attr(module, (Side::Params, position), name, attr);
        }
        calls.iter().for_each(|&call| supply(module, call, temporary, formulas, bytes));
        module.replace_uses(buffer, param);
        module.erase(alloc);
    }
    edit.finish(module);
    (summary, temporaries)
}

/// `bytes` is the size of an arena, if that is dynamic.
fn supply(module: &mut Module, call: Op, temporary: &Temporary, formulas: &Formulas, bytes: Option<&Polynomial>) {
    let Temporary { buffer, alloc, sizes, .. } = temporary;
    let (shape, index) = (module.shape(module.type_of(*buffer)).unwrap_or_default().to_vec(), module.index_type());
    let dynamic = sizes.iter().zip(shape).filter(|&(_, size)| size == DYNAMIC);
    let build = |(size, _): (&Term, i64)| {
        size.build(&mut module.before(call), index, &mut |module, _, param| module.operand(call, param))
    };
    let mut sizes: List<Value> = dynamic.map(build).collect();
    if let Some(bytes) = bytes {
        let passed = |builder: &mut Builder, size: Size| {
            let operand = |param: Value| match builder.module.def(param) {
                Def::Argument(_, index) | Def::Result(_, index) => builder.module.operand(call, index as usize),
            };
            let size: Size = size.source().map_or(size, |param| size.of(operand(param)));
            measure(builder, size)
        };
        let mut builder: Builder = module.before(call);
        sizes.push(Computer::new(&mut builder, formulas, [bytes], passed).value(&mut builder, bytes));
    }
    let copy: Op = module.clone_op(*alloc, &sizes);
    module.place(copy, Point::Before(call));
    module.set_span(copy, module.span(call));
    module.name_value(module.result(copy, 0), "scratch");
    module.push_operand(call, module.result(copy, 0));
}

fn term_of(module: &Module, function: Op, value: Value, depth: usize) -> Option<Term> {
    match module.def(value) {
        Def::Argument(block, index) => {
            (module.entry_block(function, 0) == Some(block)).then_some(Term::Param(index as usize))
        }
        Def::Result(op, _) if module.role(op) == Role::Constant => module.constant_int(value).map(Term::Int),
        Def::Result(op, _) if depth < SIZE_DEPTH && module.is_speculatable(op) && module.results(op).len() == 1 => {
            let operand =
                |&operand: &Value| Some((term_of(module, function, operand, depth + 1)?, module.type_of(operand)));
            Some(Term::Op { template: op, operands: module.operands(op).iter().map(operand).collect::<Option<_>>()? })
        }
        Def::Result(..) => None,
    }
}
