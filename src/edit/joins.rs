//! Makes a further value travel with a join.

use crate::analysis::joins::editable_sources;
use crate::dialect::Role;
use crate::dialect::flow::Incoming;
use crate::ir::{Def, List, Module, Op, OrderedSet, Type, Use, Value};

/// Adds a join of type `ty` beside `join`, and beside those that share its operands, as a loop's argument and its
/// result do. `beside` gives what an op passes along with one of its operands. Returns each old join with its new one.
pub(crate) fn add_parallel_join(
    module: &mut Module,
    incoming: &Incoming,
    join: Value,
    ty: Type,
    mut beside: impl FnMut(&mut Module, Op, Value) -> Value,
) -> Option<List<(Value, Value)>> {
    let mut sources: List<Use> = editable_sources(module, join, incoming)?;
    if let Some(select) = module.defining_op(join).filter(|&op| module.role(op) == Role::Select) {
        let mut operands: List<Value> = List::from_slice(module.operands(select));
        operands[1..].iter_mut().for_each(|arm| *arm = beside(module, select, *arm));
        return Some(List::from_elem((join, module.before(select).value("arith.select", &operands, ty)), 1));
    }
    let twins: OrderedSet<Value> = sources.iter().flat_map(|&at| module.flow_targets(at)).chain([join]).collect();
    // A branch may lead to one block twice. Its later operands go first, so that the earlier ones keep their places.
    sources.sort_unstable_by(|a, b| b.cmp(a));
    for at in sources {
        let end: usize = match module.def(join) {
            Def::Argument(block, index) if module.role(at.op) == Role::Branch => {
                at.index() - index as usize + module.args(block).len()
            }
            _ => module.operands(at.op).len(),
        };
        let passed: Value = beside(module, at.op, module.used(at));
        module.insert_operand(at.op, end, passed);
        if matches!(module.role(at.op), Role::Loop(_)) {
            module.resize_last_segment(at.op, 1);
        }
    }
    let add = |twin: Value| match module.def(twin) {
        Def::Result(op, _) => (twin, module.add_result(op, ty)),
        Def::Argument(block, _) => (twin, module.add_arg(block, ty)),
    };
    Some(twins.into_iter().map(add).collect())
}
