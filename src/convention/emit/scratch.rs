//! Turns a function's temporaries into parameters.

use super::terms::Scope;
use crate::analysis::buffers::{BaseId, Buffers, Grant, Kind};
use crate::analysis::summary::{self, Summary};
use crate::convention::choice::{Temporary, Term};
use crate::convention::survey::SCRATCH_LIMIT;
use crate::dialect::Role;
use crate::dialect::function::Side;
use crate::dialect::views::Extent;
use crate::ir::{AttrKind, Def, List, Map, Module, Op, Point, Type, Value};
use crate::memory::hoist::Carried;

/// How many ops deep a caller recomputes a size.
const SIZE_DEPTH: usize = 6;

/// What callers promise of a temporary.
pub(in crate::convention) const SCRATCH_GRANT: Grant =
    Grant { exclusive: true, disposable: true, undefined: true, tied: None, sized_like: None };

/// Returns the function's new summary and parameters, which each call must then be given by
/// a `Supplier`. A function that callers outside the module may see takes only its `workspace`.
pub(in crate::convention) fn promote_temporaries(
    module: &mut Module,
    buffers: &Buffers,
    workspace: Option<Value>,
) -> (Summary, Vec<Temporary>) {
    let (function, carried) = (buffers.timeline.function, Carried::new(module, buffers));
    let (Some(entry), is_internal) = (module.entry_block(function, 0), buffers.graph.is_internal(function)) else {
        return (summary::of_body(module, buffers), Vec::new());
    };
    let temporary = |base: BaseId| {
        let buffer = buffers.base(base).value;
        let alloc = module.defining_op(buffer).filter(|_| is_internal || Some(buffer) == workspace)?;
        // A size that is computed under a condition may be valid only there.
        let is_inevitable = module.operands(alloc).is_empty() || module.block_of(alloc) == entry;
        let size = |size: Extent| {
            size.value().map_or(Some(Term::Int(size.number())), |value| term_of(module, function, value, 0))
        };
        let sizes: Vec<Term> = module.stated_sizes(buffer)?.into_iter().map(size).collect::<Option<_>>()?;
        (is_inevitable && carried.reaches_entry(module, buffers, base, alloc)).then_some(Temporary {
            buffer,
            alloc,
            sizes,
        })
    };
    let allocs = buffers.ids().filter(|&base| buffers.base(base).kind == Kind::Alloc);
    let mut temporaries: Vec<Temporary> = allocs.filter_map(temporary).take(2 * SCRATCH_LIMIT).collect();
    let scratch: Vec<Value> = temporaries.iter().map(|temporary| temporary.buffer).collect();
    let summary: Summary = summary::with_scratch(module, buffers, &scratch);
    if temporaries.is_empty() {
        return (summary, Vec::new());
    }
    let (mut inputs, outputs) = (module.signature(function).0.to_vec(), module.signature(function).1.to_vec());
    inputs.reserve_exact(temporaries.len());
    for Temporary { buffer, alloc, .. } in &mut temporaries {
        let param = module.add_arg(entry, module.type_of(*buffer));
        module.name_value(param, if Some(*buffer) == workspace { "workspace" } else { "scratch" });
        module.replace_uses(std::mem::replace(buffer, param), param);
        module.erase(*alloc);
        inputs.push(module.type_of(param));
    }
    let last = inputs.len() - 1;
    module.set_signature(function, inputs, outputs);
    module.set_signature_attrs(function, Side::Params, &module.signature_attrs(function, Side::Params));
    if !is_internal {
        let unit = module.intern_attr(AttrKind::Unit);
        module.set_signature_attr(function, Side::Params, last, "bufsat.workspace", Some(unit));
    }
    (summary, temporaries)
}

/// Allocates callees' temporaries at their calls. Reuse and promotion erase most of those ops in the
/// same turn, so they serve again in the next function.
#[derive(Default)]
pub(in crate::convention) struct Supplier {
    placed: Vec<Op>,
    spare: Vec<Op>,
    /// By type, an erased allocation that stands for all that are like it.
    models: Map<Type, Op>,
}

impl Supplier {
    pub fn supply(&mut self, module: &mut Module, call: Op, temporaries: &[Temporary]) {
        let (name, given) = (module.intern("scratch"), List::from_slice(module.operands(call)));
        module.reserve_operands(call, temporaries.len());
        for Temporary { alloc, sizes, .. } in temporaries {
            let (ty, mut builder) = (module.type_of(module.result(*alloc, 0)), module.before(call));
            let sizes: List<Value> = Scope { operands: &given, results: &[] }.dynamic_sizes(&mut builder, ty, sizes);
            let copy: Op = match self.spare.pop() {
                Some(spare) => module.clone_over(spare, *alloc, &sizes),
                None => module.clone_op(*alloc, &sizes),
            };
            module.place(copy, Point::Before(call));
            module.set_span(copy, module.span(call));
            let supplied: Value = module.result(copy, 0);
            module.set_value_name(supplied, Some(name));
            module.push_operand(call, supplied);
            self.placed.push(copy);
        }
    }

    /// Ends a function's turn. Its callers will copy the models of what it `promoted`, so those are not spare.
    /// An op can become spare only in the turn that placed it, so a model that outlasts that turn is safe.
    pub fn take_back(&mut self, module: &Module, promoted: &mut [Temporary]) {
        for Temporary { alloc, .. } in promoted.iter_mut() {
            let model: Op = *self.models.entry(module.type_of(module.result(*alloc, 0))).or_insert(*alloc);
            if module.op_class(model) == module.op_class(*alloc) && module.attrs(model) == module.attrs(*alloc) {
                *alloc = model;
            }
        }
        let is_gone = |op: Op| module.is_erased(op) && module.uses(module.result(op, 0)).is_empty();
        let is_spare = |op: &Op| is_gone(*op) && promoted.iter().all(|temporary| temporary.alloc != *op);
        self.spare.extend(self.placed.drain(..).filter(is_spare));
    }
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
