//! The `ub` dialect.

use super::row::ops;
use super::{Role, Row};

pub(super) const OPS: &[Row] = &[
    ops("poison", Role::Pure, "#value? -> result", "$attrs{ <#value>} : !result"),
    ops("unreachable", Role::Unknown, "", "$attrs"),
];
