//! The op that is being checked.

use super::super::format::Grouped;
use super::symbol_table::Symbols;
use crate::ir::{Module, Op};

/// One op of the table, whose operands and results fit into its groups.
pub(super) struct Checker<'m> {
    pub(super) module: &'m Module,
    pub(super) op: Op,
    pub(super) groups: Grouped<'m>,
    pub(super) symbols: &'m Symbols,
}
