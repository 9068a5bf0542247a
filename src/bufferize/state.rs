//! Gives a buffer to each global that holds a tensor, before the analysis starts.

use super::options::Options;
use super::untouched::{Survey, unbufferizable};
use crate::analysis::call_graph::{CallGraph, collect_symbols};
use crate::dialect::{Role, ml_program};
use crate::ir::{Map, Module, Name, Op, OrderedMap, Set, Type};

/// Returns the globals that have become memrefs. One stays as it is if any other op names it, or a function that keeps its
/// tensors does.
pub(super) fn lower_globals(module: &mut Module, options: &Options, stores_integers: bool) -> Set<Op> {
    if !ml_program::may_have_globals(module) || !options.allows_dialect("ml_program") || options.test_analysis_only {
        return Set::default();
    }
    let ops: Vec<Op> = module.nested_ops(module.root());
    let table = |op: Op| module.ancestors(op).find(|&owner| module.role(owner) == Role::Module);
    let global = |&op: &Op| {
        let ty = ml_program::held_tensor(module, op).filter(|&ty| unbufferizable(module, ty).is_none())?;
        Some(((module.parent_op(op), module.name_attr(op, "sym_name")?), (op, ty)))
    };
    let mut globals: OrderedMap<(Option<Op>, Name), (Op, Type)> = ops.iter().filter_map(global).collect();
    let (mut accesses, mut seen, mut named) = (Map::<Op, Vec<Op>>::default(), Set::default(), Set::default());
    let Survey { untouched, .. } =
        Survey::new(module, &CallGraph::new(module), options, stores_integers, &mut Vec::new());
    let is_converted = |op: Op| {
        let function: Option<Op> = module.ancestors(op).find(|&owner| module.role(owner) == Role::Function);
        !untouched.contains(&function.unwrap_or(module.root()))
    };
    for &op in &ops {
        match ml_program::accessed(module, op).and_then(|name| globals.get(&(table(op), name))) {
            Some(&(global, _)) if ml_program::suits(module, op, global) && is_converted(op) => {
                accesses.entry(global).or_default().push(op)
            }
            _ => module.attrs(op).iter().for_each(|attr| collect_symbols(module, attr.1, &mut seen, &mut named)),
        }
    }
    globals.retain(|(_, name), _| !named.contains(name));
    for &(global, ty) in globals.values() {
        ml_program::lower_global(module, global, ty, options.buffer_alignment);
        for &access in accesses.get(&global).into_iter().flatten() {
            ml_program::lower_access(module, access, global);
        }
    }
    globals.values().map(|global| global.0).collect()
}
