//! The `builtin` dialect.

use super::role::Role;
use super::row::{Row, ops};

pub(super) const OPS: &[Row] = &[
    ops("module", Role::Module, "#sym_name?:name {} &yields", "{ #sym_name}$attributes $body"),
    ops("unrealized_conversion_cast", Role::Unknown, "inputs* -> results*", "{ %inputs : !inputs} to !results$attrs"),
];
