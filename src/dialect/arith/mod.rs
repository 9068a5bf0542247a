//! The `arith` dialect.

pub(super) mod tensors;

use super::role::Role;
use super::row::{BINARY, CAST, FLOAT_BINARY, FLOAT_UNARY, Row, UNARY, ops};
use crate::ir::MlirVersion::V15;
use crate::ir::Module;

const INTEGERS: &str = "x:int y=x -> result=x";
const PLAIN: &str = " %x, %y$attrs : !x";
const MAYBE_EXACT: &str = "x:int y=x #isExact?:unit(exact) -> result=x";
const EXACT: &str = " %x, %y{ #isExact}$attrs : !x";

pub(super) const OPS: &[Row] = &[
    ops("addf subf mulf divf remf maxnumf minnumf", Role::Pure, FLOAT_BINARY, BINARY),
    ops("maximumf", Role::Pure, FLOAT_BINARY, BINARY).formerly(V15, "arith.maxf"),
    ops("minimumf", Role::Pure, FLOAT_BINARY, BINARY).formerly(V15, "arith.minf"),
    ops("negf", Role::Pure, FLOAT_UNARY, UNARY),
    ops(
        "addi subi muli shli",
        Role::Pure,
        "x:int y=x #overflowFlags?:flags(arith.overflow) -> result=x",
        " %x, %y{ overflow#overflowFlags}$attrs : !x",
    ),
    ops("andi ori xori maxsi maxui minsi minui", Role::Pure, INTEGERS, PLAIN),
    ops("ceildivsi ceildivui floordivsi remsi remui", Role::Guarded, INTEGERS, PLAIN)
        .safe_if(Module::has_positive_divisor),
    ops("divsi divui", Role::Guarded, MAYBE_EXACT, EXACT).safe_if(Module::has_positive_divisor),
    ops("shrsi shrui", Role::Pure, MAYBE_EXACT, EXACT),
    ops("addui_extended", Role::Pure, "x:int y=x -> sum=x carry=bool(x)", " %x, %y$attrs : !x, !carry")
        .result_named("sum overflow"),
    ops("mulsi_extended mului_extended", Role::Pure, "x:int y=x -> low=x high=x", PLAIN).result_named("low high"),
    ops(
        "cmpi",
        Role::Pure,
        "x:int y=x #predicate:enum(eq|ne|slt|sle|sgt|sge|ult|ule|ugt|uge) -> result=bool(x)",
        " #predicate, %x, %y$attrs : !x",
    ),
    ops(
        "cmpf",
        Role::Pure,
        "x:float y=x #predicate:enum(false|oeq|ogt|oge|olt|ole|one|ord|ueq|ugt|uge|ult|ule|une|uno|true) \
         #fastmath?:flags(arith.fastmath) -> result=bool(x)",
        " #predicate, %x, %y{ fastmath#fastmath}$attrs : !x",
    ),
    ops(
        "select",
        Role::Select,
        "condition:bool x=result y=result -> result &select",
        " %condition, %x, %y$attrs : $select_types",
    ),
    ops("bitcast", Role::Pure, "source -> result &same_shape &same_width", CAST),
    ops("index_castui", Role::Pure, "source -> result &same_shape &index_cast", CAST),
    ops("extsi extui", Role::Pure, "source:int -> result:int &same_shape &widens", CAST),
    ops("fptosi fptoui", Role::Pure, "source:float -> result:int &same_shape", CAST),
    ops("sitofp uitofp", Role::Pure, "source:int -> result:float &same_shape", CAST),
    ops(
        "trunci",
        Role::Pure,
        "source:int #overflowFlags?:flags(arith.overflow) -> result:int &same_shape &narrows",
        " %source{ overflow#overflowFlags}$attrs : !source to !result",
    ),
    ops(
        "extf",
        Role::Pure,
        "source:float #fastmath?:flags(arith.fastmath) -> result:float &same_shape &widens",
        " %source{ fastmath#fastmath}$attrs : !source to !result",
    ),
    ops(
        "truncf",
        Role::Pure,
        "source:float #roundingmode?:enum32(to_nearest_even|downward|upward|toward_zero|to_nearest_away) \
         #fastmath?:flags(arith.fastmath) -> result:float &same_shape &narrows",
        " %source{ #roundingmode}{ fastmath#fastmath}$attrs : !source to !result",
    ),
    ops(
        "scaling_extf scaling_truncf",
        Role::Pure,
        "source:float scale:float #roundingmode?:enum32(to_nearest_even|downward|upward|toward_zero|to_nearest_away) \
         #fastmath?:flags(arith.fastmath) -> result:float &same_shape",
        " %source, %scale{ #roundingmode}{ fastmath#fastmath}$attrs : !source, !scale to !result",
    ),
];
