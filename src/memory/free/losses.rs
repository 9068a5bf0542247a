//! Refuses a function in which some buffer could not be freed exactly once.

use super::ownership::freer;
use super::plan::Plan;
use super::results::Handing;
use crate::analysis::buffers::{BaseId, Buffers};
use crate::diagnostic::{Diagnostic, DiagnosticKind, Result};
use crate::dialect::{Role, notes};
use crate::ir::{Def, Module, Op, Use, Value};

const FREE_IT: &str = "free it with `memref.dealloc` once its last user is done, \
    or allocate it with `bufferization.manual_deallocation`";

/// The program cannot know to free a buffer that stands for a tensor, so that one must not escape.
pub(super) fn refuse_escapes(module: &Module, buffers: &Buffers) -> Result<()> {
    for &(base, at) in &buffers.escaped {
        let family = buffers.family(base);
        let is_programs: bool =
            !was_tensor(module, buffers, base) && (family.is_returned || module.next_op(at.op).is_some());
        if !is_programs && !family.is_freed {
            return Err(lost(module, at.op, "a new buffer leaves bufsat's sight here").with_help(FREE_IT));
        }
    }
    Ok(())
}

/// For a new buffer, in the stage that bufferizes.
fn was_tensor(module: &Module, buffers: &Buffers, base: BaseId) -> bool {
    let value: Value = buffers.base(base).value;
    let Def::Result(op, index) = module.def(value) else { return false };
    match buffers.graph.callee(op) {
        Some(callee) => notes::returns_tensor(module, callee, index as usize),
        None => notes::is_tensor_result(module, value) || (module.role(op) == Role::Alloc && module.is_edited(op)),
    }
}

pub(super) fn refuse_lost_buffers(module: &Module, buffers: &Buffers) -> Result<()> {
    for base in buffers.ids().filter(|&base| buffers.base(base).origin.fresh) {
        let (origin, maker) = (&buffers.base(base).origin, module.definer(buffers.base(base).value));
        if origin.allocators.len() > 1 && freer(module, buffers, base).is_none() && !buffers.family(base).is_freed {
            let error = lost(module, maker, "this may be a buffer of the host or one of the GPU");
            return Err(error.with_help("free each of them under its own name"));
        }
        if is_unclear_result(module, buffers, base) {
            let error =
                lost(module, maker, "this result is a new buffer on only some paths, and nothing tells on which");
            return Err(error.with_help("make each function that may be called here return a new buffer on every path"));
        }
        if let Some(at) = buffers.family(base).is_exposed.then(|| leaving_handle(module, buffers, base)).flatten() {
            let error =
                lost(module, at.op, "this passes on a token or an address for a buffer that ends with its block");
            return Err(error.with_help("pass the buffer on with it, or be done with it before the block ends"));
        }
    }
    let is_untyped = |op: &&Op| module.allocator(**op).is_some() && !module.is_memref(module.result(**op, 0));
    let is_unfreed = |op: &&Op| module.uses(module.result(**op, 0)).iter().all(|&at| !module.access(at).frees);
    buffers.timeline.ops.iter().filter(is_untyped).find(is_unfreed).map_or(Ok(()), |&op| {
        Err(lost(module, op, "the text does not show this buffer's type")
            .with_help("give the op in generic form, or free it"))
    })
}

pub(super) fn refuse_abandoned(module: &Module, buffers: &Buffers, plan: &Plan) -> Result<()> {
    // Where a boundary is still on tensors, a buffer that is returned as one is the caller's.
    let returns_tensors: bool =
        module.signature(buffers.timeline.function).1.iter().any(|&ty| module.is_tensor_type(ty));
    let is_lost = |base: BaseId| {
        plan.holds[base as usize].is_possible() && !(returns_tensors && buffers.family(base).is_returned)
    };
    plan.abandoned.iter().find(|&&base| is_lost(base)).map_or(Ok(()), |&base| {
        let maker: Op = module.definer(buffers.base(base).value);
        Err(lost(module, maker, "an alias of this buffer may outlive its block, and nothing tells when")
            .with_help(FREE_IT))
    })
}

fn lost(module: &Module, op: Op, cause: &str) -> Diagnostic {
    DiagnosticKind::Ownership.error(module.span(op), format!("{cause}, so it cannot be freed"))
}

fn is_unclear_result(module: &Module, buffers: &Buffers, base: BaseId) -> bool {
    let Def::Result(call, index) = module.def(buffers.base(base).value) else { return false };
    let is_new: bool = buffers.callee(call).is_some_and(|summary| summary.results[index as usize].fresh);
    is_new
        && module.is_memref(buffers.base(base).value)
        && super::ownership::handing(module, buffers, base) == Some(Handing::Borrowed)
}

/// The terminator by which a token or an address that stands for the base leaves the base's region without it.
fn leaving_handle(module: &Module, buffers: &Buffers, base: BaseId) -> Option<Use> {
    let region = module.region_of(module.defining_block(buffers.base(base).value));
    let is_kept: bool = freer(module, buffers, base).is_some();
    let uses = buffers.all_touches(base).filter_map(|touch| touch.at());
    let own = uses.filter(|&at| !is_kept && buffers.base_of(module.used(at)) == Some(base));
    let starters = own.flat_map(|at| {
        let lasts: bool = buffers.access_at(module, at).lasts;
        buffers.captors(module, base, at.op).into_iter().chain(lasts.then_some(at.op))
    });
    let is_external = |op: Op| buffers.graph.callee(op).is_some_and(|callee| module.is_external(callee));
    let handles = starters.flat_map(|op| module.handles(op).filter(move |&it| !is_external(op) || module.is_token(it)));
    let is_kin = |value: &Value| {
        buffers.base_of(*value).is_some_and(|other| buffers.family_id(other) == buffers.family_id(base))
    };
    module.uses_of_handles(handles.collect()).into_iter().find(|at| {
        let leaves: bool = module.is_yield(at.op) || matches!(module.role(at.op), Role::Return | Role::Condition);
        let is_grouped: bool = module.group_joined(at.op).is_some_and(|group| {
            !module.contains(module.region_owner(region), module.definer(group))
                || module.definer(group) == module.region_owner(region)
        });
        is_grouped
            || (leaves
                && module.region_of(module.block_of(at.op)) == region
                && !module.operands(at.op).iter().any(is_kin))
    })
}
