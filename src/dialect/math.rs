//! The `math` dialect.

use super::role::Role;
use super::row::{BINARY, FLOAT_BINARY, FLOAT_UNARY, Row, UNARY, ops};
use crate::ir::MlirVersion::V15;

pub(super) const OPS: &[Row] = &[
    ops("absf", Role::Pure, FLOAT_UNARY, UNARY).formerly(V15, "math.abs"),
    ops(
        "acos acosh asin asinh atan atanh cbrt ceil cos cosh erf erfc exp exp2 expm1 floor log log10 log1p log2 \
         round roundeven rsqrt sin sinh sqrt tan tanh trunc",
        Role::Pure,
        FLOAT_UNARY,
        UNARY,
    ),
    ops("atan2 copysign powf", Role::Pure, FLOAT_BINARY, BINARY),
    ops("absi ctlz cttz ctpop", Role::Pure, "x:int -> result=x", " %x$attrs : !x"),
    ops("ipowi", Role::Guarded, "x:int y=x -> result=x", " %x, %y$attrs : !x"),
    ops("isfinite isinf isnan isnormal", Role::Pure, "x:float -> result=bool(x)", " %x$attrs : !x"),
    ops("sincos", Role::Pure, "x:float #fastmath?:flags(arith.fastmath) -> sin=x cos=x", UNARY),
    ops(
        "fpowi",
        Role::Pure,
        "x:float y:int #fastmath?:flags(arith.fastmath) -> result=x &same_shape",
        " %x, %y{ fastmath#fastmath}$attrs : !x, !y",
    ),
    ops("fma", Role::Pure, TERNARY, " %x, %y, %z{ fastmath#fastmath}$attrs : !x"),
    ops("clampf", Role::Pure, TERNARY, " %x to [%y, %z]{ fastmath#fastmath}$attrs : !x"),
];

const TERNARY: &str = "x:float y=x z=x #fastmath?:flags(arith.fastmath) -> result=x";
