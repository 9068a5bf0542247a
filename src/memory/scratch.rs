//! Turns a function's temporaries into parameters.

use super::hoist::Carried;
use crate::analysis::buffers::{BaseId, Buffers, Kind};
use crate::analysis::summary::{self, Summary};
use crate::dialect::function::Side;
use crate::dialect::views::Extent;
use crate::dialect::{Role, notes};
use crate::edit::{SignatureEdit, Term};
use crate::ir::{AttrKind, DYNAMIC, Def, List, Module, Op, Point, Value};

/// How many ops deep a caller recomputes a size.
const SIZE_DEPTH: usize = 6;

/// A function takes at most this many temporaries from its caller, one by one.
pub(crate) const SCRATCH_LIMIT: usize = 64;

/// A buffer that a function took over from its body to its parameters.
#[derive(Clone, Debug)]
pub(crate) struct Temporary {
    pub(super) buffer: Value,
    alloc: Op,
    /// One per axis.
    pub sizes: Vec<Term>,
}

/// Returns the function's new summary and parameters, which each call now allocates.
/// A function that callers outside the module may see takes only its `arenas`.
pub(super) fn promote_temporaries(
    module: &mut Module,
    buffers: &Buffers,
    arenas: &[Value],
) -> (Summary, Vec<Temporary>) {
    let (function, carried) = (buffers.timeline.function, Carried::new(module, buffers));
    let (Some(entry), is_internal) = (module.entry_block(function, 0), buffers.graph.is_internal(function)) else {
        return (summary::of_body(module, buffers), Vec::new());
    };
    let temporary = |base: BaseId| {
        let buffer = buffers.base(base).value;
        let alloc = module.defining_op(buffer).filter(|_| is_internal || arenas.contains(&buffer))?;
        if module.takes_bare_pointers(function) && module.bare_pointer_obstacle(module.type_of(buffer)).is_some() {
            return None;
        }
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
    let temporaries: Vec<Temporary> = allocs.filter_map(temporary).take(2 * SCRATCH_LIMIT).collect();
    let scratch: Vec<Value> = temporaries.iter().map(|temporary| temporary.buffer).collect();
    let summary: Summary = summary::with_scratch(module, buffers, &scratch);
    if temporaries.is_empty() {
        return (summary, Vec::new());
    }
    let calls: &[Op] = buffers.graph.call_sites(function);
    let mut edit = SignatureEdit::new(module, function, calls);
    for temporary in &temporaries {
        let position: usize = edit.add(module, Side::Params, module.type_of(temporary.buffer));
        let (param, is_workspace) = (module.params(function)[position], arenas.contains(&temporary.buffer));
        module.name_value(param, if is_workspace { "workspace" } else { "scratch" });
        let attrs = [
            (notes::EXCLUSIVE, true),
            (notes::DISPOSABLE, true),
            (notes::UNDEFINED, true),
            (notes::ARENA, notes::is_arena(module, temporary.buffer)),
            ("bufsat.workspace", !is_internal),
        ];
        for (name, _) in attrs.into_iter().filter(|&(_, applies)| applies) {
            edit.set_attr(module, (Side::Params, position), name, Some(AttrKind::Unit));
        }
        calls.iter().for_each(|&call| supply(module, call, temporary));
        module.replace_uses(temporary.buffer, param);
        module.erase(temporary.alloc);
    }
    edit.finish(module);
    (summary, temporaries)
}

fn supply(module: &mut Module, call: Op, Temporary { buffer, alloc, sizes }: &Temporary) {
    let (shape, index) = (module.shape(module.type_of(*buffer)).unwrap_or_default().to_vec(), module.index_type());
    let dynamic = sizes.iter().zip(shape).filter(|&(_, size)| size == DYNAMIC);
    let build = |(size, _): (&Term, i64)| {
        size.build(&mut module.before(call), index, &mut |module, _, param| module.operand(call, param))
    };
    let sizes: List<Value> = dynamic.map(build).collect();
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
