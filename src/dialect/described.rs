//! The ops that a user describes, on buffers. They keep their names.

use super::form::{Effect, Form, Relation};
use super::lowering::Lowering;
use crate::ir::source::Hole;
use crate::ir::{Module, Op, Set, Type, Use, Value};

pub(super) static FORM: Form = Form { applies, effect, result_type, lower, ..Form::READER };

/// The operand whose buffer the op's result number `result` is.
fn paired(module: &Module, op: Op, result: usize) -> Option<Value> {
    let &(_, operand) = module.description(op)?.result_operands.iter().find(|pair| pair.0 == result)?;
    module.operands(op).get(operand).copied()
}

/// Each tensor result must be an operand. A result that is dropped must have that operand's very type.
fn applies(module: &Module, op: Op) -> bool {
    let is_dropping = drops_results(module, op);
    module.results(op).iter().enumerate().all(|(index, &result)| {
        let operand = paired(module, op, index).filter(|&operand| module.is_tensor(operand));
        match is_dropping {
            true => operand.is_some_and(|operand| module.type_of(operand) == module.type_of(result)),
            false => operand.is_some() || !module.is_tensor(result),
        }
    })
}

/// No op that is written with `outs(…)` has results on buffers.
fn drops_results(module: &Module, op: Op) -> bool {
    let mut holes = module.source_map.holes.get(&op).into_iter().flatten();
    module.description(op).is_some_and(|described| described.drops_results)
        || holes.any(|hole| matches!(hole.1, Hole::OperandType(_)))
}

/// Whether the op can be printed once its tensors are memrefs. Text that is kept must show where their types are.
pub(super) fn can_retype(module: &Module, op: Op) -> bool {
    let Some(holes) = module.source_map.holes.get(&op) else { return true };
    let typed = holes.iter().filter_map(|hole| if let Hole::OperandType(index) = hole.1 { Some(index) } else { None });
    let typed: Set<usize> = typed.collect();
    let is_shown = |(index, &operand): (usize, &Value)| typed.contains(&index) || !module.is_tensor(operand);
    holes.iter().any(|hole| matches!(hole.1, Hole::Signature))
        || !typed.is_empty() && module.operands(op).iter().enumerate().all(is_shown)
}

fn effect(module: &Module, at: Use) -> Effect {
    let Some(described) = module.description(at.op) else { return Effect::read() };
    let relation = |result: usize| {
        let result = module.results(at.op).get(result).filter(|&&result| module.is_tensor(result))?;
        let is_same = module.type_of(*result) == module.type_of(module.used(at));
        Some(if is_same { Relation::Same } else { Relation::Maybe })
    };
    let paired = described.result_operands.iter().filter(|pair| pair.1 == at.index());
    Effect {
        reads: described.reads.contains(&at.index()),
        writes: described.writes.contains(&at.index()),
        results: paired.filter_map(|&(result, _)| Some((result, relation(result)?))).collect(),
        ..Effect::default()
    }
}

fn result_type(module: &mut Module, op: Op, result: usize, source: Type) -> Option<Type> {
    let result = module.type_of(module.result(op, result));
    if module.shape(result) == module.shape(source) && module.element_type(result) == module.element_type(source) {
        return Some(source);
    }
    let plain = module.plain_buffer_type(result, module.memref(source)?.space);
    Some(module.with_dynamic_layout(plain))
}

fn lower(to: &mut Lowering, op: Op) {
    if drops_results(to.module, op) {
        for index in (0..to.module.results(op).len()).rev() {
            to.drop_result(op, index, paired(to.module, op, index).expect("the form applies"));
        }
    }
}
