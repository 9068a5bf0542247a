//! Changes to the tensor IR that keep its meaning and let more of it stay in place.

use super::options::Options;
use crate::dialect::form::{Contents, Effect, Form, Relation};
use crate::dialect::tensors::Behaviour;
use crate::dialect::views::{Extent, Slice};
use crate::dialect::{Loop, Role};
use crate::ir::{DYNAMIC, List, Module, Op, Shape, Use, Value};

/// A larger bound on a tile of a dynamic tensor may be far above the size of that tensor.
const LONGEST_TILE: i64 = 512;
/// How many updates of a tile are followed.
const LONGEST_CHAIN: usize = 32;

pub(super) fn prepare(module: &mut Module, options: &Options, owner: Op) {
    if owner == module.root() || !options.conventions && options.always_aliasing_with_dest {
        return;
    }
    for op in module.nested_ops(owner) {
        if module.is_erased(op) || !module.results(op).iter().any(|&result| module.is_tensor(result)) {
            continue;
        }
        match module.role(op) {
            Role::Structured(_) if !options.always_aliasing_with_dest => write_over_inputs(module, op),
            _ if !options.conventions => {}
            Role::Loop(Loop::For | Loop::AffineFor | Loop::Forall) => read_tiles_from_carried(module, op),
            _ if is_empty(module, op) => split_empty(module, op),
            _ => {}
        }
    }
}

fn form(module: &Module, op: Op) -> Option<&'static Form> {
    if let Behaviour::Computes(form) = module.behaviour(op) { Some(form) } else { None }
}

pub(super) fn effect(module: &Module, at: Use) -> Option<Effect> {
    form(module, at.op).map(|form| (form.effect)(module, at))
}

/// Whether the op makes a tensor with no contents, and with no wish for where it lies.
pub(super) fn is_empty(module: &Module, op: Op) -> bool {
    module.attr(op, "memory_space").is_none()
        && form(module, op).is_some_and(|form| (form.contents)(module, op) == Contents::Undefined)
}

pub(super) fn is_insertion(module: &Module, op: Op) -> bool {
    form(module, op).is_some_and(|form| form.inserts_slice)
}

pub(super) fn is_extraction(module: &Module, at: Use) -> bool {
    effect(module, at).is_some_and(|effect| effect.results.iter().any(|result| result.1 == Relation::Slice))
}

/// Gives each writer of an empty tensor one of its own, made where it is needed.
fn split_empty(module: &mut Module, op: Op) {
    let (empty, home) = (module.result(op, 0), module.block_of(op));
    let uses = module.uses(empty).to_vec();
    let is_sliced = uses.iter().any(|&at| is_extraction(module, at));
    let is_alone = uses.len() == 1 && module.block_of(uses[0].op) == home;
    let is_assembled = uses.iter().any(|at| at.index == 1 && is_insertion(module, at.op));
    for at in uses.into_iter().filter(|_| !is_alone) {
        if !is_assembled && module.block_of(at.op) != home && is_extraction(module, at) {
            bound_tile(module, at.op);
            continue;
        }
        let takes_buffer = match module.behaviour(at.op) {
            Behaviour::Computes(form) => (form.effect)(module, at).writes && !(form.inserts_slice && is_sliced),
            Behaviour::Unknown => false,
            _ => true,
        };
        if takes_buffer {
            let own = module.clone_op(op, &List::from_slice(module.operands(op)));
            module.before(module.preparation_point(at.op)).insert(own);
            module.name_value(module.result(own, 0), "alloc");
            module.set_operand(at, module.result(own, 0));
        }
    }
}

/// Cuts a tile of an empty tensor whose size varies from an empty tensor of its largest size, which all iterations can share.
fn bound_tile(module: &mut Module, extraction: Op) -> Option<()> {
    let mut tile: Slice = module.constant_slice(extraction);
    let largest = |size: &Extent| size.value().map_or(Some(size.number()), |size| module.constant_upper_bound(size));
    let shape: Shape = tile.sizes.iter().map(largest).collect::<Option<_>>()?;
    let whole: &[i64] = module.shape(module.type_of(module.operand(extraction, 0)))?;
    let fits = |(&part, &whole): (&i64, &i64)| part >= 0 && (part <= whole || whole == DYNAMIC && part <= LONGEST_TILE);
    if tile.sizes.iter().all(|size| size.value().is_none()) || !shape.iter().zip(whole).all(fits) {
        return None;
    }
    // Only a buffer of the very size can be built where it is inserted.
    let update = |&tile: &Value| module.uses(tile).iter().find_map(|&at| updated(module, at));
    let mut versions = std::iter::successors(Some(module.result(extraction, 0)), update).take(LONGEST_CHAIN);
    if versions.any(|tile| module.uses(tile).iter().any(|at| at.index == 0 && module.offers_destination(at.op))) {
        return None;
    }
    tile = module.slice(extraction);
    tile.offsets.fill(Extent::Static(0));
    tile.strides.fill(Extent::Static(1));
    let old: Value = module.result(extraction, 0);
    let (ty, name) = (module.type_of(old), module.value_name(old));
    let new: Value = module.before(extraction).slice_of_empty(shape, &tile, ty);
    module.set_value_name(new, name);
    module.replace_uses(old, new);
    module.erase(extraction);
    Some(())
}

/// The result that is the operand with new contents.
fn updated(module: &Module, at: Use) -> Option<Value> {
    match effect(module, at) {
        Some(effect) => module.results(at.op).get(effect.results.first().filter(|_| effect.writes)?.0).copied(),
        None => module.flow_targets(at).last().copied(),
    }
}

/// An elementwise op that ignores an output takes an input of the same type for it.
fn write_over_inputs(module: &mut Module, op: Op) {
    let mut inputs: Vec<usize> = (0..module.outputs(op).start).collect();
    for output in module.outputs(op) {
        let ty = |index: usize| module.type_of(module.operand(op, index));
        let suits = |&input: &usize| ty(input) == ty(output) && module.may_share_buffer(op, input, output, true);
        if effect(module, Use::new(op, output)).is_some_and(|effect| !effect.reads)
            && let Some(found) = inputs.iter().position(suits)
        {
            module.set_operand(Use::new(op, output), module.operand(op, inputs.remove(found)));
        }
    }
}

/// Where each iteration writes only its own tile of a carried tensor, that tile still holds the
/// init's contents. So the iteration can take it from the carried tensor, and leave the init dead.
fn read_tiles_from_carried(module: &mut Module, op: Op) {
    let Some(body) = module.entry_block(op, 0) else { return };
    let (count, inductions) = (module.results(op).len(), module.inductions(op));
    let runs_once = inductions.iter().all(|induction| induction.has_one_value);
    for index in 0..count {
        let init = module.operand(op, module.operands(op).len() - count + index);
        let carried = module.args(body)[module.args(body).len() - count + index];
        let tile = if module.is_tensor(init) { written_tile(module, op, carried, index) } else { None };
        let Some(tile) = tile else { continue };
        let is_apart = |variable: Value, step: Extent| {
            (0..tile.offsets.len())
                .any(|axis| tile.strides[axis] == Extent::Static(1) && steps_past(module, &tile, axis, variable, step))
        };
        if !inductions.iter().all(|induction| induction.has_one_value || is_apart(induction.variable, induction.step)) {
            continue;
        }
        let uses = module
            .nested_ops(op)
            .into_iter()
            .flat_map(|user| (0..module.operands(user).len()).map(move |at| Use::new(user, at)));
        let uses: Vec<Use> = uses.filter(|&at| module.used(at) == init).collect();
        let is_own = |&at: &Use| runs_once || is_extraction(module, at) && module.constant_slice(at.op) == tile;
        if uses.iter().all(is_own) {
            uses.into_iter().for_each(|at| module.set_operand(at, carried));
        }
    }
}

/// The slice that an iteration inserts into `carried`, if it changes nothing else of it.
fn written_tile(module: &Module, op: Op, carried: Value, index: usize) -> Option<Slice> {
    let is_destination = |at: &Use| at.index == 1 && is_insertion(module, at.op) && module.operand(at.op, 1) == carried;
    let insertion = if module.role(op) == Role::Loop(Loop::Forall) {
        let mut insertions =
            module.uses(carried).iter().filter(|at| is_destination(at) && module.results(at.op).is_empty());
        insertions.next().filter(|_| insertions.next().is_none())?.op
    } else {
        let yielded = module.operand(module.last_op(module.entry_block(op, 0)?)?, index);
        module.defining_op(yielded).filter(|&op| is_destination(&Use::new(op, 1)))?
    };
    Some(module.constant_slice(insertion))
}

/// Whether the tile's offset on `axis` grows by at least its size with each step of `variable`.
fn steps_past(module: &Module, tile: &Slice, axis: usize, variable: Value, step: Extent) -> bool {
    let Some(scale) = tile.offsets[axis].value().and_then(|offset| module.multiple_of(offset, variable)) else {
        return false;
    };
    let largest = match tile.sizes[axis] {
        Extent::Static(size) => Some(size),
        Extent::Dynamic(size) => module.constant_upper_bound(size),
    };
    match (step, largest) {
        (Extent::Static(step), Some(size)) => size <= step.saturating_mul(scale),
        _ => tile.sizes[axis] == step && scale >= 1,
    }
}
