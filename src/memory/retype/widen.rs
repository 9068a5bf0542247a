//! Widens the layouts of callees' parameters, so that a caller can pass a slice instead of a new buffer.

use super::{Plan, Returns};
use crate::analysis::buffers::Buffers;
use crate::dialect::function::Side;
use crate::dialect::notes;
use crate::edit::SignatureEdit;
use crate::ir::{Module, Op, Type, Use, Value};

/// How many parameters are widened for one buffer.
const PARAM_LIMIT: usize = 32;

/// Whether `old` could be replaced by a `ty`, if parameters were widened.
pub(crate) fn is_possible(module: &mut Module, buffers: &Buffers, old: Value, ty: Type, returns: Returns) -> bool {
    let mut pending = vec![(old, ty)];
    for _ in 0..=PARAM_LIMIT {
        let Some((value, ty)) = pending.pop() else { return true };
        let Some(plan) = Plan::new(module, &buffers.context.reliance, value, ty, returns) else { return false };
        for (at, ty) in plan.narrow_calls {
            let Some((callee, wider)) = widened(module, buffers, at, ty) else { return false };
            // Callers may count on the layout of a parameter that comes back.
            let origins = &buffers.context.summaries[&callee].results;
            if returns == Returns::Stay && origins.iter().any(|origin| origin.params.contains(&at.index())) {
                return false;
            }
            let request = (module.params(callee)[at.index()], wider);
            pending.extend((!pending.contains(&request)).then_some(request));
        }
    }
    false
}

/// Makes it so that `old` can be replaced by a `ty`, if it is possible. Returns whether it can.
pub(crate) fn make_room(module: &mut Module, buffers: &Buffers, old: Value, ty: Type) -> bool {
    super::can_replace(module, &buffers.context.reliance, old, ty)
        || (is_possible(module, buffers, old, ty, Returns::Stay) && widen_below(module, buffers, old, ty).is_some())
}

/// Returns the plan for `old`, which no call stands in the way of. Recurses no deeper than the limit.
fn widen_below(module: &mut Module, buffers: &Buffers, old: Value, ty: Type) -> Option<Plan> {
    let plan = |module: &mut Module| Plan::new(module, &buffers.context.reliance, old, ty, Returns::Stay);
    for (at, ty) in plan(module)?.narrow_calls {
        if module.always_casts(ty, module.type_of(module.used(at))) {
            continue;
        }
        let (callee, wider) = widened(module, buffers, at, ty)?;
        let param = module.params(callee)[at.index()];
        let inside = widen_below(module, buffers, param, wider)?;
        module.set_type(param, wider);
        inside.apply(module);
        let mut edit = SignatureEdit::new(module, callee, &[]);
        edit.retype(Side::Params, at.index(), wider);
        edit.finish(module);
        for &call in buffers.graph.call_sites(callee) {
            let operand = module.operand(call, at.index());
            let cast = module.before(call).cast(operand, wider);
            module.set_operand(Use::new(call, at.index()), cast);
        }
    }
    plan(module).filter(|plan| plan.narrow_calls.is_empty())
}

/// The callee, and the type that its parameter needs to take a `ty` too.
fn widened(module: &mut Module, buffers: &Buffers, at: Use, ty: Type) -> Option<(Op, Type)> {
    let callee = buffers.graph.callee(at.op)?;
    let param =
        *module.params(callee).get(at.index()).filter(|_| module.param_has(callee, at.index(), notes::WIDENABLE))?;
    let wider = module.join_types(module.type_of(param), ty)?;
    // Gaps between elements would slow the callee down for its other callers.
    let is_dense = module.strided(module.memref(wider)?)?.strides.last().is_none_or(|&stride| stride == 1);
    (is_dense || buffers.graph.call_sites(callee).len() == 1).then_some((callee, wider))
}
