//! The `shape` dialect.

use super::row::{ops, yields};
use super::{Role, Row};

pub(super) const OPS: &[Row] = &[
    ops(
        "assuming",
        Role::Scope,
        "witness {~shape.assuming_yield} -> results* &yields",
        " %witness$results $body$attrs",
    ),
    yields("assuming_yield"),
];
