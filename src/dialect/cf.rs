//! The `cf` dialect.

use super::role::Role;
use super::row::{Row, ops};

pub(super) const OPS: &[Row] = &[
    ops("assert", Role::Effect, "condition:i1 #msg:string", " %condition, #msg$attrs"),
    ops("br", Role::Branch, "passed* ^", " $successor$attrs"),
    ops(
        "cond_br",
        Role::Branch,
        "condition:i1 passed* #branch_weights?:ints32 ^ ^",
        " %condition{ weights(#branch_weights)}, $successor, $successor$attrs",
    ),
    ops(
        "switch",
        Role::Branch,
        "flag:any_int passed* #case_values? ^* &switch",
        " %flag : !flag, [$switch_cases(case_values)]$attrs",
    ),
];
