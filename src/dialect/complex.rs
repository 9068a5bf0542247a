//! The `complex` dialect.

use super::role::Role;
use super::row::{BINARY, CAST, Row, UNARY, ops};

pub(super) const OPS: &[Row] = &[
    ops("constant", Role::Constant, "#value:array -> result:complex", " #value$attrs : !result").result_named("cst"),
    ops("create", Role::Pure, "re=part(result) im=part(result) -> result:complex", " %re, %im$attrs : !result"),
    ops("abs angle im re", Role::Pure, "x:complex #fastmath?:flags(arith.fastmath) -> result=part(x)", UNARY),
    ops(
        "conj cos exp expm1 log log1p neg rsqrt sign sin sqrt tan tanh",
        Role::Pure,
        "x:complex #fastmath?:flags(arith.fastmath) -> result=x",
        UNARY,
    ),
    ops("add atan2 div mul pow sub", Role::Pure, "x:complex y=x #fastmath?:flags(arith.fastmath) -> result=x", BINARY),
    ops(
        "powi",
        Role::Pure,
        "x:complex y:int #fastmath?:flags(arith.fastmath) -> result=x",
        " %x, %y{ fastmath#fastmath}$attrs : !x, !y",
    ),
    ops("eq neq", Role::Pure, "x:complex y=x -> result:i1", " %x, %y$attrs : !x"),
    ops("bitcast", Role::Pure, "source -> result", CAST),
];
