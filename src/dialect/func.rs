//! The `func` dialect.

use super::role::Role;
use super::row::{Row, ops, yields};

pub(super) const OPS: &[Row] = &[
    ops(
        "func",
        Role::Function,
        "#sym_name:name #function_type:type #sym_visibility?:string #arg_attrs?:array #res_attrs?:array \
         {func.return+?} &function",
        " $function(sym_name,function_type,sym_visibility,arg_attrs,res_attrs)",
    ),
    ops("call", Role::Call, "args* #callee:symbol -> results* &call", " #callee(%args)$attrs : $signature"),
    ops(
        "call_indirect",
        Role::Unknown,
        "callee:function args* -> results* &call_indirect",
        " %callee(%args)$attrs : !callee$callee_types",
    )
    .lasting(),
    ops("constant", Role::Pure, "#value:symbol -> result:function &function_value", "$attrs #value : !result")
        .result_named("f"),
    Row { role: Role::Return, signature: "values* &return", ..yields("return") },
];
