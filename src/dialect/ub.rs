//! The `ub` dialect.

use super::role::Role;
use super::row::{Row, ops};

pub(super) const OPS: &[Row] = &[
    ops("poison", Role::Pure, "#value? -> result", "$attrs{ <#value>} : !result"),
    ops("unreachable", Role::Unknown, "", "$attrs"),
];
