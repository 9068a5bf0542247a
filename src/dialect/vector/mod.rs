//! The `vector` dialect.

pub(super) mod tensors;

use super::row::{CAST, access, kept, ops, yields};
use super::{Role, Row};
use crate::ir::MlirVersion::{V15, V19};
use crate::ir::{AffineExpr, AffineMap, Module, Type};

pub(super) const OPS: &[Row] = &[
    ops(
        "load",
        access(1, 0, false),
        "base:memref indices*:index/rank(base) -> result:vector",
        " %base[%indices]$attrs : !base, !result",
    ),
    ops(
        "store",
        access(0, 2, false),
        "value:vector base:memref indices*:index/rank(base)",
        " %value, %base[%indices]$attrs : !base, !value",
    ),
    ops(
        "maskedload expandload",
        access(1, 0, false),
        "base:memref indices*:index/rank(base) mask:vector fallback:vector -> result=fallback",
        " %base[%indices], %mask, %fallback$attrs : !base, !mask, !fallback into !result",
    ),
    ops(
        "maskedstore compressstore",
        access(0, 1, false),
        "base:memref indices*:index/rank(base) mask:vector value:vector",
        " %base[%indices], %mask, %value$attrs : !base, !mask, !value",
    ),
    ops("type_cast", Role::View(super::View::Other), "source:memref -> result:memref", CAST),
    ops(
        "mask",
        Role::Unknown,
        "mask:vector fallback? {vector.yield} -> results* &yields",
        " %mask{, %fallback} $masked$attrs : !mask$arrow",
    ),
    yields("yield"),
    ops(
        "print",
        Role::Effect,
        "source? #stringLiteral?:string #punctuation?:flags(vector.punctuation)",
        "{ %source : !source}{ str #stringLiteral}{ punctuation #punctuation}{? str #stringLiteral}$attrs",
    ),
    ops("bitcast shape_cast", Role::Pure, "source:vector -> result:vector", CAST),
    ops("broadcast", Role::Pure, "source -> result:vector", CAST),
    ops("splat", Role::Pure, "value=element(result) -> result:vector", " %value$attrs : !result").until(V19),
    ops("vscale", Role::Pure, "-> result:index", "$attrs").result_named_alike(),
    ops("step", Role::Pure, "-> result:vector", "$attrs : !result"),
    ops("constant_mask", Role::Pure, "#mask_dim_sizes:ints -> result:vector", " #mask_dim_sizes$attrs : !result"),
    ops("create_mask", Role::Pure, "sizes*:index -> result:vector", " %sizes$attrs : !result"),
    ops(
        "from_elements",
        Role::Pure,
        "elements*=element(result)/elements(result) -> result:vector",
        " %elements$attrs : !result",
    ),
    ops("to_elements", Role::Pure, "source:vector -> results*=element(source)", " %source$attrs : !source"),
    ops(
        "extract",
        Role::Pure,
        "source:vector position*:index/holes(static_position) #static_position:ints -> result &position",
        " %source[$mixed(position,static_position)]$attrs : $extract_types",
    ),
    ops(
        "insert",
        Role::Pure,
        "value dest:vector position*:index/holes(static_position) #static_position:ints -> result=dest &position",
        " %value, %dest [$mixed(position,static_position)]$attrs : !value into !dest",
    ),
    ops(
        "extractelement",
        Role::Pure,
        "source:vector position?:int -> result=element(source)",
        " %source[{%position : !position}]$attrs : !source",
    )
    .until(V19),
    ops(
        "insertelement",
        Role::Pure,
        "value=element(dest) dest:vector position?:int -> result=dest",
        " %value, %dest[{%position : !position}]$attrs : !dest",
    )
    .until(V19),
    ops(
        "extract_strided_slice",
        Role::Pure,
        "source:vector #offsets:array #sizes:array #strides:array -> result:vector",
        CAST,
    ),
    ops(
        "insert_strided_slice",
        Role::Pure,
        "value:vector dest:vector #offsets:array #strides:array -> result=dest",
        " %value, %dest$attrs : !value into !dest",
    ),
    ops(
        "scalable.extract",
        Role::Pure,
        "source:vector #pos:int -> result:vector",
        " %source[#pos]$attrs : !result from !source",
    ),
    ops(
        "scalable.insert",
        Role::Pure,
        "value:vector dest:vector #pos:int -> result=dest",
        " %value, %dest[#pos]$attrs : !value into !dest",
    ),
    ops("fma", Role::Pure, "x:vector y=x z=x -> result=x", " %x, %y, %z$attrs : !x"),
    ops("interleave", Role::Pure, "x:vector y=x -> result:vector", " %x, %y$attrs : !x -> !result"),
    ops("deinterleave", Role::Pure, "source:vector -> even:vector odd=even", " %source$attrs : !source -> !even")
        .result_named("res1 res2"),
    ops(
        "shuffle",
        Role::Pure,
        "x:vector y:vector #mask:ints -> result:vector",
        " %x, %y #mask$attrs : !x, !y$shuffled_type",
    ),
    ops(
        "transpose",
        Role::Pure,
        "source:vector #permutation:ints/rank(source) -> result:vector &permutation",
        " %source, #permutation$attrs : !source to !result",
    ),
    ops(
        "contract",
        Role::Pure,
        "x:vector y:vector sum=result #indexing_maps:maps #iterator_types:iterators(vector) #kind? -> result",
        " $traits(indexing_maps,iterator_types,kind) %x, %y, %sum$attrs : !x, !y into !result",
    ),
    ops(
        "outerproduct",
        Role::Pure,
        "x:vector y sum?=result -> result:vector",
        " %x, %y{, %sum}$attrs : !x, !y$product_type",
    ),
    ops(
        "reduction",
        Role::Pure,
        "source:vector start?=result #kind:flags(vector.kind) #fastmath?:flags(arith.fastmath) -> result",
        " #kind, %source{, %start}{ fastmath#fastmath}$attrs : !source into !result",
    ),
    ops(
        "multi_reduction",
        Role::Pure,
        "source:vector start=result #kind:flags(vector.kind) #reduction_dims:ints -> result",
        " #kind, %source, %start$attrs #reduction_dims : !source to !result",
    ),
    ops(
        "scan",
        Role::Pure,
        "source:vector start:vector #kind:flags(vector.kind) -> result=source last=start",
        " #kind, %source, %start$attrs : !source, !start",
    )
    .result_named("dest accumulated_value"),
    ops("flat_transpose", Role::Pure, "source:vector -> result:vector", " %source$attrs : !source -> !result")
        .until(V19),
    ops("matrix_multiply", Role::Pure, "x:vector y:vector -> result:vector", " %x, %y$attrs : $signature").until(V19),
    kept("reshape warp_execute_on_lane_0").until(V19),
    kept("extract_map insert_map").until(V15),
];

impl Module {
    /// The `permutation_map` of a transfer that states none: the vector lies along the last axes.
    pub fn default_transfer_map(&self, base: Type, vector: Type) -> Option<AffineMap> {
        let (dims, lanes) = (self.shape(base)?.len() as u32, self.shape(vector)?);
        if dims == 0 && lanes == [1] {
            return Some(AffineMap { dims, symbols: 0, results: vec![AffineExpr::Constant(0)] });
        }
        let rank = lanes.len().checked_sub(self.shape(self.element_type(base)).map_or(0, <[i64]>::len))?;
        Some(AffineMap {
            dims,
            symbols: 0,
            results: (dims.checked_sub(rank as u32)?..dims).map(AffineExpr::Dim).collect(),
        })
    }
}
