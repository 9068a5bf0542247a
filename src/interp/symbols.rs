//! Finds functions and globals.

use super::fault::{Result, malformed};
use crate::ir::{AttrKind, Map, Module, Name, Op};

/// Functions and globals, by the op that holds them and their name.
pub(super) struct Symbols(Map<(Op, Name), Op>);

impl Symbols {
    pub fn new(module: &Module) -> Symbols {
        let named = |op| Some(((module.parent_op(op)?, module.name_attr(op, "sym_name")?), op));
        Symbols(module.nested_ops(module.root()).into_iter().filter_map(named).collect())
    }

    /// What the attribute `name` of `op` refers to.
    pub fn resolve(&self, module: &Module, op: Op, name: &str) -> Result<Op> {
        let Some(AttrKind::SymbolRef(path)) = module.kind_of_attr(op, name) else { return Err(malformed()) };
        let follow = |table| path.iter().try_fold(table, |table, &name| self.0.get(&(table, name)).copied());
        module.ancestors(op).find_map(follow).ok_or_else(malformed)
    }
}

pub(super) fn functions(module: &Module) -> Vec<Op> {
    module.nested_ops(module.root()).into_iter().filter(|&op| module.op_name(op) == "func.func").collect()
}

/// Whether code outside the module may call it by name.
pub(super) fn is_entry(module: &Module, function: Op) -> bool {
    !module.is_private(function)
        || (module.attr(function, "llvm.emit_c_interface").is_some() && !module.is_external(function))
}
