//! Gives parameters and results the layouts that they were proven to have.

use crate::analysis::call_graph::CallGraph;
use crate::analysis::layouts::ProvenLayouts;
use crate::dialect::{Role, View};
use crate::ir::{List, Module, Op, Type, Use, Value};

/// Changes the signatures of internal functions. Users that need the old types see them through
/// casts, most of which a clean-up then removes.
pub(crate) fn apply(module: &mut Module, graph: &CallGraph, layouts: &[(Op, ProvenLayouts)]) {
    let (mut values, mut operands) = (Vec::new(), Vec::new());
    for &(function, ProvenLayouts { ref params, ref results }) in layouts {
        let (calls, returns) = (graph.call_sites(function), module.returns(function));
        let (inputs, outputs) = module.signature(function);
        let (mut inputs, mut outputs) = (inputs.to_vec(), outputs.to_vec());
        for (index, ty) in given(params) {
            inputs[index] = ty;
            values.push((module.params(function)[index], ty));
            operands.extend(calls.iter().map(|&call| (Use::new(call, index), ty)));
        }
        for (index, ty) in given(results) {
            outputs[index] = ty;
            operands.extend(returns.iter().map(|&exit| (Use::new(exit, index), ty)));
            values.extend(calls.iter().map(|&call| (module.result(call, index), ty)));
        }
        module.set_signature(function, inputs, outputs);
    }
    values.into_iter().for_each(|(value, ty)| narrow_value(module, graph, value, ty));
    operands.into_iter().for_each(|(at, ty)| narrow_operand(module, at, ty));
}

fn given(types: &[Option<Type>]) -> impl Iterator<Item = (usize, Type)> + '_ {
    types.iter().enumerate().filter_map(|(index, &ty)| Some((index, ty?)))
}

/// The cast stands at the use, since the layout is proven only there.
fn narrow_operand(module: &mut Module, at: Use, ty: Type) {
    let operand = module.used(at);
    if module.type_of(operand) == ty {
        return;
    }
    let undone = |&op: &Op| module.role(op) == Role::View(View::Cast) && module.type_of(module.operand(op, 0)) == ty;
    let cast = module.defining_op(operand).filter(undone);
    let source = cast.map_or(operand, |cast| module.operand(cast, 0));
    let narrowed = module.before(at.op).cast(source, ty);
    module.set_operand(at, narrowed);
    if let Some(cast) = cast.filter(|_| module.uses(operand).is_empty()) {
        module.erase(cast);
    }
}

/// The signatures must have their new types.
fn narrow_value(module: &mut Module, graph: &CallGraph, value: Value, ty: Type) {
    let takes_it = |at: Use| match module.role(at.op) {
        Role::Call => graph.callee(at.op).is_some_and(|callee| module.signature(callee).0[at.index()] == ty),
        Role::Return => module.signature(module.block_owner(module.block_of(at.op))).1.get(at.index()) == Some(&ty),
        _ => module.accepts_any_layout(at),
    };
    let others: List<Use> = module.uses(value).iter().copied().filter(|&at| !takes_it(at)).collect();
    let declared = module.type_of(value);
    module.set_type(value, ty);
    if !others.is_empty() {
        let widened = module.at(module.point_after_def(value)).cast(value, declared);
        others.into_iter().for_each(|at| module.set_operand(at, widened));
    }
}
