//! The memory spaces in the signatures of private functions. A tensor's type has none, and a call across two spaces
//! is a copy.

use super::context::{Context, Slot};
use crate::dialect::Role;
use crate::dialect::function::Side;
use crate::dialect::tensors::Behaviour;
use crate::ir::{Attr, List, Map, Module, Op, Set, Use, Value};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Holder {
    Tensor(Value),
    Slot(Slot),
}

/// The slots that get their buffers from one and the same space, other than the default.
pub(super) fn of_signatures(module: &Module, context: &Context) -> Map<Slot, Attr> {
    let has_space = |ty| module.memref(ty).is_some_and(|memref| memref.space.is_some());
    if !context.options.conventions || module.find_name("memory_space").is_none() && !module.all_types().any(has_space)
    {
        return Map::default();
    }
    let (mut tensors, mut edges) = (Vec::new(), Map::<Holder, List<Holder>>::default());
    for op in module.nested_ops(module.root()) {
        let values = module.results(op).iter().chain(module.blocks_in(op).flat_map(|block| module.args(block)));
        tensors.extend(values.filter(|&&value| module.is_tensor(value)));
        flows(module, context, op).into_iter().for_each(|(from, to)| edges.entry(from).or_default().push(to));
    }
    let fed: Set<Holder> = edges.values().flatten().copied().collect();
    let sources = tensors.into_iter().filter(|&tensor| !fed.contains(&Holder::Tensor(tensor)));
    let mut pending: Vec<_> = sources.map(|source| (Holder::Tensor(source), stated_space(module, source))).collect();
    // A holder that two spaces reach has the default, so each changes at most twice.
    let mut spaces: Map<Holder, Option<Attr>> = Map::default();
    while let Some((holder, space)) = pending.pop() {
        let agreed = space.filter(|_| spaces.get(&holder).is_none_or(|&known| known == space));
        if spaces.insert(holder, agreed) != Some(agreed) {
            pending.extend(edges.get(&holder).into_iter().flatten().map(|&next| (next, agreed)));
        }
    }
    let placed = |(holder, space): (Holder, Option<Attr>)| match holder {
        Holder::Slot(slot) => Some((slot, space?)),
        Holder::Tensor(_) => None,
    };
    spaces.into_iter().filter_map(placed).collect()
}

fn stated_space(module: &Module, source: Value) -> Option<Attr> {
    let op: Op = module.defining_op(source)?;
    match module.role(op) {
        Role::ToTensor => module.memref_of(module.operand(op, 0))?.space,
        Role::Guarded => module.attr(op, "memory_space").filter(|&space| module.as_int(space) != Some(0)),
        _ => None,
    }
}

/// The pairs of holders of which the op hands the first one's buffer to the second, if nothing is copied.
fn flows(module: &Module, context: &Context, op: Op) -> Vec<(Holder, Holder)> {
    let is_free = |function: &Op| context.calls.is_internal(*function) && context.may_convert(*function);
    let slots = |function: Option<Op>, side: Side, values: &[Value]| -> Vec<(Holder, Holder)> {
        let tensors = values.iter().enumerate().filter(|(_, value)| module.is_tensor(**value));
        let pair = |function, index, value| (Holder::Tensor(value), Holder::Slot((function, side, index)));
        let function = function.filter(is_free);
        tensors.filter_map(|(index, &value)| Some(pair(function?, index, value))).collect()
    };
    let reversed = |pairs: Vec<(Holder, Holder)>| pairs.into_iter().map(|(value, slot)| (slot, value));
    let (operands, callee) = (module.operands(op), context.calls.callee(op));
    match module.role(op) {
        Role::Function => reversed(slots(Some(op), Side::Params, module.params(op))).collect(),
        Role::Return => slots(module.parent_op(op), Side::Results, operands),
        Role::Call => {
            let results = reversed(slots(callee, Side::Results, module.results(op)));
            results.chain(slots(callee, Side::Params, operands)).collect()
        }
        _ => {
            let uses =
                (0..operands.len()).map(|index| Use::new(op, index)).filter(|&at| module.is_tensor(module.used(at)));
            let pairs = uses.flat_map(|at| targets(module, at).into_iter().map(move |to| [module.used(at), to]));
            pairs.map(|pair| pair.map(Holder::Tensor).into()).collect()
        }
    }
}

fn targets(module: &Module, at: Use) -> List<Value> {
    let (behaviour, op) = (module.behaviour(at.op), at.op);
    let (Behaviour::Computes(form) | Behaviour::Shares(form)) = behaviour else { return module.tensor_targets(at) };
    let body = module.entry_block(op, 0).filter(|_| matches!(behaviour, Behaviour::Shares(_)));
    let shared = body.and_then(|body| module.args(body).iter().nth_back(module.operands(op).len() - 1 - at.index()));
    let results = (form.effect)(module, at).results;
    results.iter().filter_map(|result| module.results(op).get(result.0)).chain(shared).copied().collect()
}
