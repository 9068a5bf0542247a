//! The `shape` dialect.

use super::role::Role;
use super::row::{Row, ops, yields};

pub(super) const OPS: &[Row] = &[
    ops(
        "assuming",
        Role::Scope,
        "witness {~shape.assuming_yield} -> results* &yields",
        " %witness$results $body$attrs",
    ),
    yields("assuming_yield"),
];
