//! Gives a loop that yields new buffers a copy of an initial value that it may not take over, so that
//! it can reuse or rotate its buffers.

use super::policy::Policy;
use crate::analysis::buffers::Buffers;
use crate::dialect::build::DEFAULT_ALIGNMENT;
use crate::dialect::flow::Incoming;
use crate::dialect::{Role, notes};
use crate::ir::{Layout, Module, Set, Use, Value};

/// Through how many block arguments a yielded buffer is followed back.
const SHIFT_LIMIT: usize = 16;

/// Returns whether anything changed.
pub(crate) fn own_inits(module: &mut Module, buffers: &Buffers, policy: Policy) -> bool {
    let mut done = Set::default();
    for &init in &buffers.borrowed_inits {
        let (value, Some(&carried)) = (module.used(init), module.flow_targets(init).first()) else { continue };
        let is_constant = buffers.base_of(value).is_some_and(|base| {
            module.defining_op(buffers.base(base).value).is_some_and(|def| module.role(def) == Role::GetGlobal)
                && !buffers.base(base).origin.mutable
        });
        let bytes = policy.frequencies.bytes(module, value);
        let saved = policy.frequencies.trips(module, init.op)
            - 2.0
            - policy.model.copied_byte * bytes / policy.allocation_cost(bytes).max(1.0);
        let is_renewed = renewal(module, buffers, init).is_some_and(|new| {
            module.element_count(module.type_of(new)).is_some() || has_steady_sizes(module, buffers, new, carried)
        });
        if (is_constant || module.attr(init.op, notes::TENSOR_LOOP).is_some())
            && is_renewed
            && policy.pays(saved, bytes, 0.0)
            && done.insert(init)
        {
            let mut builder = module.before(init.op);
            let copy = builder.duplicate(value, DEFAULT_ALIGNMENT);
            let copy = builder.cast(copy, builder.module.type_of(value));
            module.set_operand(init, copy);
        }
    }
    !done.is_empty()
}

/// The buffer, new in each iteration, that the loop yields in the place of `init`.
fn renewal(module: &Module, buffers: &Buffers, init: Use) -> Option<Value> {
    let body = module.blocks_in(init.op).next_back()?;
    let yielded = module.operand(module.last_op(body)?, init.index() - module.loop_inits(init.op).start);
    // Where the loop shifts its buffers along, the new one arrives some iterations later.
    let shifted_from = |&value: &Value| {
        let is_carried =
            module.defining_op(value).is_none() && module.block_owner(module.defining_block(value)) == init.op;
        let sources = is_carried.then(|| module.flow_sources(value, &Incoming::default()))??;
        sources.into_iter().find(|at| at.op != init.op).map(|at| module.used(at))
    };
    let yielded = std::iter::successors(Some(yielded), shifted_from).take(SHIFT_LIMIT).last()?;
    let base = buffers.base(buffers.whole_base(yielded)?);
    let plain =
        module.memref_of(base.value).filter(|memref| memref.shape.is_some() && memref.layout == Layout::Identity);
    let fits = plain.is_some() && module.shape(module.type_of(module.used(init))).is_some();
    let is_new =
        base.origin.fresh && module.defining_op(base.value).is_some() && module.defining_block(base.value) == body;
    (fits && is_new).then_some(base.value)
}

/// The sizes of a call's result are not known before its convention is, and most callees keep them.
fn has_steady_sizes(module: &Module, buffers: &Buffers, new: Value, carried: Value) -> bool {
    let is_hidden = buffers
        .sizes
        .of(module, new)
        .iter()
        .filter_map(|size| size.source())
        .all(|source| buffers.base_of(source).is_some_and(|base| buffers.base(base).origin.fresh));
    module.carried_as(carried).is_some_and(|old| {
        module.type_of(old) == module.type_of(new) && (is_hidden || buffers.have_same_sizes(module, new, old))
    })
}
