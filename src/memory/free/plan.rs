//! Where, in one function, ownership passes on and where each holder frees.

use super::edges::Edge;
use super::ownership::Holds;
use crate::analysis::buffers::{BaseId, Buffers, Kind, Touch};
use crate::diagnostic::{Diagnostic, DiagnosticKind};
use crate::dialect::Role;
use crate::ir::{Def, List, Module, Op, OrderedSet, Value};

/// One buffer operand of an edge.
pub(super) struct Passed {
    /// Its place among the operands of the edge.
    pub position: usize,
    pub value: Value,
    pub targets: List<BaseId>,
    /// The holder that it is a view of, and that it takes over from.
    pub takes: Option<BaseId>,
    /// The holders that end here, and that only their addresses can tell from it.
    pub may_take: List<BaseId>,
}

pub(super) struct Handover {
    pub edge: Edge,
    pub passed: Vec<Passed>,
}

#[derive(Clone, Copy)]
pub(super) enum Place {
    Before(Op),
    On(Edge),
}

#[derive(Default)]
pub(super) struct Plan {
    pub holds: Vec<Holds>,
    pub handovers: Vec<Handover>,
    pub frees: Vec<(Place, BaseId)>,
    /// Holders for which there is no safe place to free.
    pub abandoned: OrderedSet<BaseId>,
}

impl Plan {
    pub fn warnings(&self, module: &Module, buffers: &Buffers) -> Vec<Diagnostic> {
        let escaped = buffers.ids().filter(|&id| {
            let (family, base) = (buffers.family(id), buffers.base(id));
            family.escapes && !family.is_freed && base.origin.fresh && base.sources.is_empty()
        });
        let abandoned = self.abandoned.iter().copied().filter(|&id| self.holds[id as usize].is_possible());
        let warn = |id: BaseId| {
            let value = buffers.base(id).value;
            let op = module.defining_op(value).unwrap_or_else(|| module.block_owner(module.defining_block(value)));
            DiagnosticKind::Ownership
                .warning(module.span(op), "this buffer escapes, so it is not freed")
                .with_help("free it with `memref.dealloc` where its last user is done")
        };
        let entrusted = buffers.ids().skip(1).filter(|&id| is_entrusted(module, buffers, id)).map(|id| Diagnostic {
            message: "a callee may free this buffer, so on other paths it is not freed".into(),
            ..warn(id)
        });
        escaped.chain(abandoned).map(warn).chain(entrusted).collect()
    }
}

/// Whether a new buffer is left to the program, which is not seen to free it on every path.
fn is_entrusted(module: &Module, buffers: &Buffers, id: BaseId) -> bool {
    let (base, family) = (buffers.base(id), buffers.family(id));
    let is_settled = |touch: Touch| {
        touch.at().is_some_and(|at| {
            let frees = buffers.always_frees(module, at)
                || (module.role(at.op) != Role::Call && buffers.access(module, touch).frees);
            frees && module.block_of(at.op) == module.defining_block(base.value)
        })
    };
    family.is_managed
        && matches!(base.kind, Kind::Alloc | Kind::CallResult)
        && !family.is_returned
        && !module.defining_op(base.value).is_some_and(|alloc| module.is_freed_manually(alloc))
        && !buffers.all_touches(id).any(is_settled)
}

/// Warns of each indirect call whose result may be new, but not for certain.
pub(super) fn unowned_results<'a>(module: &'a Module, buffers: &'a Buffers) -> impl Iterator<Item = Diagnostic> + 'a {
    buffers.ids().skip(1).filter_map(|id| {
        let Def::Result(call, index) = module.def(buffers.base(id).value) else { return None };
        let is_left =
            module.is_indirect_call(call) && buffers.base(id).kind != Kind::CallResult && !buffers.family(id).is_freed;
        let may_be_new = |callee: &Op| buffers.context.summaries[callee].results[index as usize].fresh;
        (is_left && buffers.graph.indirect_callees(module, call).iter().any(may_be_new)).then(|| {
            DiagnosticKind::Ownership
                .warning(module.span(call), "this result may be a new buffer or an alias, so it is not freed")
                .with_help("make each function that may be called return new buffers, or free it with `memref.dealloc`")
        })
    })
}
