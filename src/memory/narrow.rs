//! Gives parameters and results the layouts that they were proven to have.

use crate::analysis::call_graph::CallGraph;
use crate::dialect::{Role, View};
use crate::ir::{Module, Op, Type, Use, Value};

/// Changes the signature of an internal function. Its body and its callers see the old types
/// through casts, which a clean-up then removes.
pub(crate) fn apply(
    module: &mut Module,
    graph: &CallGraph,
    function: Op,
    params: &[Option<Type>],
    results: &[Option<Type>],
) {
    let (inputs, outputs) = module.signature(function);
    let (mut inputs, mut outputs) = (inputs.to_vec(), outputs.to_vec());
    let returns = module.returns(function);
    for (index, ty) in given(params) {
        inputs[index] = ty;
        narrow_value(module, module.params(function)[index], ty);
        graph.call_sites(function).iter().for_each(|&call| narrow_operand(module, Use::new(call, index), ty));
    }
    for (index, ty) in given(results) {
        outputs[index] = ty;
        returns.iter().for_each(|&exit| narrow_operand(module, Use::new(exit, index), ty));
        graph.call_sites(function).iter().for_each(|&call| narrow_value(module, module.result(call, index), ty));
    }
    module.set_signature(function, inputs, outputs);
}

fn given(types: &[Option<Type>]) -> impl Iterator<Item = (usize, Type)> + '_ {
    types.iter().enumerate().filter_map(|(index, &ty)| Some((index, ty?)))
}

/// The cast stands at the use, since the layout is proven only there.
fn narrow_operand(module: &mut Module, at: Use, ty: Type) {
    let operand = module.used(at);
    let source = module
        .defining_op(operand)
        .filter(|&op| module.role(op) == Role::View(View::Cast))
        .map(|cast| module.operand(cast, 0));
    let operand = source.filter(|&source| module.type_of(source) == ty).unwrap_or(operand);
    let narrowed = module.before(at.op).cast(operand, ty);
    module.set_operand(at, narrowed);
}

fn narrow_value(module: &mut Module, value: Value, ty: Type) {
    let (declared, uses) = (module.type_of(value), module.uses(value).to_vec());
    module.set_type(value, ty);
    if !uses.is_empty() {
        let widened = module.at(module.point_after_def(value)).cast(value, declared);
        uses.into_iter().for_each(|at| module.set_operand(at, widened));
    }
}
