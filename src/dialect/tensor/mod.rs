//! The `tensor` dialect.

mod indexed;
pub(super) mod tensors;

use super::row::{CAST, COLLAPSE, EXPAND, ops, sliced};
use super::{Role, Row};
use crate::ir::MlirVersion::V15;

const INSERT_SLICE: &str = sliced!(format " %source into %dest", " : !source into !dest");

pub(super) const OPS: &[Row] = &[
    ops("empty", Role::Guarded, "sizes*:index/dynamic(result) -> result:tensor", "(%sizes)$attrs : !result")
        .formerly_as(V15, "linalg.init_tensor", " [$all_sizes]$attrs : !result"),
    ops("cast", Role::Guarded, "source:any_tensor -> result:any_tensor &cast", CAST).result_named_alike(),
    ops("bitcast", Role::Guarded, "source:any_tensor -> result:any_tensor &same_shape", CAST),
    ops("dim", Role::Guarded, "source:any_tensor axis:index -> result:index", "$attrs %source, %axis : !source")
        .result_named_alike(),
    ops("rank", Role::Guarded, "source:any_tensor -> result:index", " %source$attrs : !source").result_named_alike(),
    ops(
        "extract",
        Role::Guarded,
        "source:tensor indices*:index/rank(source) -> result=element(source)",
        " %source[%indices]$attrs : !source",
    )
    .result_named("extracted"),
    ops(
        "insert",
        Role::Guarded,
        "value=element(dest) dest:tensor indices*:index/rank(dest) -> result=dest",
        " %value into %dest[%indices]$attrs : !dest",
    )
    .result_named("inserted"),
    ops(
        "extract_slice",
        Role::Guarded,
        sliced!(signature "source:tensor", "source", "-> result:tensor &extract_slice"),
        sliced!(format " %source", " : !source to !result"),
    )
    .result_named("extracted_slice"),
    ops(
        "insert_slice",
        Role::Guarded,
        sliced!(signature "source:tensor dest:tensor", "dest", "-> result=dest &insert_slice"),
        INSERT_SLICE,
    )
    .result_named("inserted_slice"),
    ops(
        "parallel_insert_slice",
        Role::Effect,
        sliced!(signature "source:tensor dest:tensor", "dest", "&insert_slice"),
        INSERT_SLICE,
    ),
    ops("collapse_shape", Role::Guarded, "source:tensor #reassociation:array -> result:tensor &collapse", COLLAPSE)
        .result_named("collapsed"),
    ops(
        "expand_shape",
        Role::Guarded,
        "source:tensor sizes*:index #reassociation:array #static_output_shape:ints/rank(result) \
         -> result:tensor &expand",
        EXPAND,
    )
    .result_named("expanded"),
    ops(
        "reshape",
        Role::Guarded,
        "source:any_tensor shape:tensor -> result:any_tensor &reshape",
        " %source(%shape)$attrs : $signature",
    )
    .result_named_alike(),
    ops(
        "concat",
        Role::Guarded,
        "inputs*:tensor #dim:int -> result:tensor &concat",
        " dim(#dim) %inputs$attrs : $signature",
    )
    .result_named_alike(),
    ops(
        "from_elements",
        Role::Guarded,
        "elements*=element(result)/elements(result) -> result:tensor",
        "{ %elements}$attrs : !result",
    )
    .result_named_alike(),
    ops(
        "splat",
        Role::Guarded,
        "value=element(result) sizes*:index/dynamic(result) -> result:tensor",
        " %value{[%sizes]}$attrs : !result",
    )
    .result_named_alike(),
    ops(
        "generate",
        Role::Guarded,
        "sizes*:index/dynamic(result) {tensor.yield} -> result:tensor &generate",
        "{ %sizes} $body$attrs : !result",
    )
    .result_named("generated"),
    ops(
        "pad",
        Role::Guarded,
        "source:tensor low*:index/holes(static_low) high*:index/holes(static_high) #static_low:ints/rank(source) \
         #static_high:ints/rank(source) #nofold?:unit {tensor.yield} -> result:tensor &generate &pad",
        " %source{ #nofold} low[$mixed(low,static_low)] high[$mixed(high,static_high)] $body$attrs \
         : !source to !result",
    )
    .result_named("padded"),
    ops(
        "gather",
        Role::Guarded,
        "source:tensor indices:tensor #gather_dims:ints #unique?:unit -> result:tensor",
        " %source[%indices] gather_dims(#gather_dims){ #unique}$attrs : $signature",
    )
    .result_named_alike(),
    ops(
        "scatter",
        Role::Guarded,
        "source:tensor dest:tensor indices:tensor #scatter_dims:ints #unique?:unit -> result:tensor",
        " %source into %dest[%indices] scatter_dims(#scatter_dims){ #unique}$attrs : $signature",
    )
    .result_named_alike(),
    ops("yield", Role::Yield, "value", " %value$attrs : !value"),
];
