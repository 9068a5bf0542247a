//! Carries a buffer that dies in one iteration of a loop over to the next, to replace an allocation.

use super::policy::Policy;
use super::reuse::same_sizes;
use crate::analysis::buffers::{BaseId, Buffers, Cover, Kind};
use crate::dialect::build::DEFAULT_ALIGNMENT;
use crate::dialect::{Loop, Role};
use crate::ir::{Block, Layout, List, Map, Module, Op, OrderedMap, Set, Use, Value};

/// The body of the sequential loop that `block` is, and that loop.
fn loop_of(module: &Module, block: Block) -> Option<Op> {
    let owner = module.block_owner(block);
    let is_sequential = matches!(module.role(owner), Role::Loop(Loop::For | Loop::AffineFor | Loop::While));
    (is_sequential && module.blocks_in(owner).next_back() == Some(block)).then_some(owner)
}

/// Gives a loop that yields new buffers a copy of an initial value that it may not take over, so that
/// it can reuse or rotate its buffers. Returns whether anything changed.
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
            - policy.copied_byte * bytes / policy.allocation_cost(bytes).max(1.0);
        let is_renewed = renewal(module, buffers, init).is_some_and(|new| {
            module.element_count(module.type_of(new)).is_some() || has_steady_sizes(module, buffers, new, carried)
        });
        if (is_constant || module.was_tensor(carried))
            && is_renewed
            && policy.pays(saved, bytes, bytes)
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
    let base = buffers.base(buffers.whole_base(yielded)?);
    let plain =
        module.memref_of(base.value).filter(|memref| memref.shape.is_some() && memref.layout == Layout::Identity);
    let fits = plain.is_some() && module.shape(module.type_of(module.used(init))).is_some();
    let is_new =
        base.origin.fresh && module.defining_op(base.value).is_some() && module.defining_block(base.value) == body;
    (fits && is_new).then_some(base.value)
}

fn has_steady_sizes(module: &Module, buffers: &Buffers, new: Value, carried: Value) -> bool {
    module
        .carried_as(carried)
        .is_some_and(|old| module.type_of(old) == module.type_of(new) && same_sizes(module, buffers, new, old))
}

/// Returns whether any loop changed. The analysis is then out of date.
pub(crate) fn rotate(module: &mut Module, buffers: &mut Buffers, policy: Policy) -> bool {
    let mut by_body: OrderedMap<Block, Vec<BaseId>> = OrderedMap::default();
    for base in buffers.ids().skip(1).filter(|&base| buffers.is_ours(base) && !buffers.group(base).is_tangled) {
        let block = module.defining_block(buffers.base(base).value);
        if loop_of(module, block).is_some() {
            by_body.entry(block).or_default().push(base);
        }
    }
    let mut changed = false;
    for (body, bases) in by_body {
        let Some(owner) = loop_of(module, body) else { continue };
        let carried: Set<BaseId> = module
            .args(body)
            .iter()
            .filter_map(|&arg| buffers.base_of(arg))
            .map(|base| buffers.family_id(base))
            .collect();
        let (mut dying, mut born): (Map<_, Vec<BaseId>>, Vec<BaseId>) = Default::default();
        for base in bases {
            match (buffers.base(base).kind, buffers.group(base).flows) {
                (Kind::Alloc, true) if carried.contains(&buffers.family_id(base)) => born.push(base),
                (Kind::UniqueJoin, false) => {
                    dying.entry(module.type_of(buffers.base(base).value)).or_default().push(base)
                }
                _ => {}
            }
        }
        for new in born {
            let value = buffers.base(new).value;
            let bytes = policy.frequencies.bytes(module, value);
            let Some(candidates) = dying.get_mut(&module.type_of(value)) else { continue };
            let fits = |&old: &BaseId| {
                buffers.keeps_results_owned(module, old, new) && spare_model(module, buffers, owner, new, old).is_some()
            };
            let preferred =
                candidates.iter().position(|old| buffers.family_id(*old) == buffers.family_id(new) && fits(old));
            let Some(found) = preferred.or_else(|| candidates.iter().position(fits)) else { continue };
            if policy.pays(policy.frequencies.trips(module, owner) - 1.0, bytes, bytes) {
                let old = candidates.remove(found);
                changed |= carry(module, buffers, owner, new, old).is_some();
            }
        }
    }
    changed
}

/// A buffer, visible before the loop or static, that has the sizes that `new` and `old` always have.
fn spare_model(module: &Module, buffers: &Buffers, owner: Op, new: BaseId, old: BaseId) -> Option<Value> {
    let (new, old) = (buffers.base(new).value, buffers.base(old).value);
    if module.element_count(module.type_of(new)).is_some() {
        return Some(new);
    }
    let body = module.defining_block(new);
    let yielded = module.operands(module.last_op(body)?);
    let index = yielded.iter().position(|&value| {
        buffers.view(value) == buffers.view(new) && buffers.view(value).is_some_and(|view| view.1 == Cover::Same)
    })?;
    let init = Use::new(owner, module.loop_inits(owner).start + index);
    let is_successor = module.carried_as(*module.flow_targets(init).first()?) == Some(old);
    let init = module.used(init);
    let is_invariant = module
        .stated_sizes(new)?
        .iter()
        .filter_map(|size| size.value())
        .all(|size| buffers.timeline.is_visible(module, size, owner));
    (is_successor
        && (same_sizes(module, buffers, new, old) || (is_invariant && same_sizes(module, buffers, new, init))))
    .then_some(init)
}

/// Replaces the allocation `new` by a further carried buffer, which `old` becomes in turn.
fn carry(module: &mut Module, buffers: &mut Buffers, owner: Op, new: BaseId, old: BaseId) -> Option<()> {
    let model = spare_model(module, buffers, owner, new, old)?;
    let (new, old) = (buffers.base(new).value, buffers.base(old).value);
    let (ty, alloc) = (module.type_of(new), module.defining_op(new)?);
    let spare = module.before(owner).alloc_like(model, DEFAULT_ALIGNMENT);
    module.name_value(spare, "spare");
    module.push_loop_init(owner, spare);
    module.add_result(owner, ty);
    let blocks: List<Block> = module.blocks_in(owner).collect();
    for block in blocks {
        let (arg, end) = (module.add_arg(block, ty), module.last_op(block)?);
        module.name_value(arg, "next");
        let is_body = block == module.block_of(alloc);
        module.push_operand(end, if is_body { old } else { arg });
        if is_body {
            module.replace_uses(new, arg);
        }
    }
    module.erase(alloc);
    Some(())
}
