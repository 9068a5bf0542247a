//! The symbols of each module.

use super::errors::error_at;
use crate::diagnostic::Result;
use crate::dialect::Role;
use crate::ir::{Map, Module, Name, Op};
use crate::syntax::phrases::rename_one;

/// By their name, and the op that holds them.
pub(super) struct Symbols(pub(super) Map<(Name, Op), Op>);

impl Symbols {
    pub fn among(module: &Module, ops: &[Op]) -> Result<Symbols> {
        let mut symbols = Map::default();
        for &op in ops.iter().filter(|&&op| matches!(module.role(op), Role::Function | Role::Global)) {
            let key = module.name_attr(op, "sym_name").zip(module.parent_op(op));
            if let Some(earlier) = key.and_then(|key| symbols.insert(key, op)) {
                return Err(error_at(module, op, format!("`@{}` is defined twice", module.symbol_name(op)))
                    .with_help(rename_one(module.source(), module.span(earlier).start, module.span(op).start)));
            }
        }
        Ok(Symbols(symbols))
    }
}
