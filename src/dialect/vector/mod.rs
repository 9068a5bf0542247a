//! The `vector` dialect.

pub(super) mod tensors;

use super::role::Role;
use super::row::{CAST, Row, access, kept, ops, yields};
use crate::ir::MlirVersion::{V15, V19};
use crate::ir::{AffineExpr, AffineMap, Module, Type};

pub(super) const OPS: &[Row] = &[
    ops(
        "load",
        access(1, 0, false),
        "base:memref indices*:index/rank(base) -> result:vector &elements(base,result)",
        " %base[%indices]$attrs : !base, !result",
    ),
    ops(
        "store",
        access(0, 2, false),
        "value:vector base:memref indices*:index/rank(base) &elements(base,value)",
        " %value, %base[%indices]$attrs : !base, !value",
    ),
    ops(
        "maskedload expandload",
        access(1, 0, false),
        "base:memref indices*:index/rank(base) mask:vector=bool(fallback) fallback:vector -> result=fallback \
         &elements(base,result)",
        " %base[%indices], %mask, %fallback$attrs : !base, !mask, !fallback into !result",
    ),
    ops(
        "maskedstore compressstore",
        access(0, 1, false),
        "base:memref indices*:index/rank(base) mask:vector=bool(value) value:vector &elements(base,value)",
        " %base[%indices], %mask, %value$attrs : !base, !mask, !value",
    ),
    ops(
        "type_cast",
        Role::View(super::role::View::Other),
        "source:memref -> result:memref &elements(source,result)",
        CAST,
    ),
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
    ops("bitcast", Role::Pure, "source:vector -> result:vector &lane_bits", CAST),
    ops("shape_cast", Role::Pure, "source:vector -> result:vector &elements(source,result) &same_count", CAST),
    ops("broadcast", Role::Pure, "source -> result:vector &elements(source,result) &broadcast", CAST),
    ops("splat", Role::Pure, "value=element(result) -> result:vector", " %value$attrs : !result").until(V19),
    ops("vscale", Role::Pure, "-> result:index", "$attrs").result_named_alike(),
    ops("step", Role::Pure, "-> result:vector", "$attrs : !result"),
    ops(
        "constant_mask",
        Role::Pure,
        "#mask_dim_sizes:ints -> result:vector &mask_sizes",
        " #mask_dim_sizes$attrs : !result",
    ),
    ops("create_mask", Role::Pure, "sizes*:index -> result:vector &mask_sizes", " %sizes$attrs : !result"),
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
        "source:vector position*:index/holes(static_position) #static_position:ints -> result \
         &position(source,result)",
        " %source[$mixed(position,static_position)]$attrs : $extract_types",
    ),
    ops(
        "insert",
        Role::Pure,
        "value dest:vector position*:index/holes(static_position) #static_position:ints -> result=dest \
         &position(dest,value)",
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
        "source:vector #offsets:array #sizes:array #strides:array -> result:vector &strided_part(source,result)",
        CAST,
    ),
    ops(
        "insert_strided_slice",
        Role::Pure,
        "value:vector dest:vector #offsets:array #strides:array -> result=dest &strided_part(dest,value)",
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
    ops("interleave", Role::Pure, "x:vector y=x -> result:vector &doubles(x,result)", " %x, %y$attrs : !x -> !result"),
    ops(
        "deinterleave",
        Role::Pure,
        "source:vector -> even:vector odd=even &doubles(even,source)",
        " %source$attrs : !source -> !even",
    )
    .result_named("res1 res2"),
    ops(
        "shuffle",
        Role::Pure,
        "x:vector y:vector #mask:ints -> result:vector &elements(x,y,result) &shuffle",
        " %x, %y #mask$attrs : !x, !y$shuffled_type",
    ),
    ops(
        "transpose",
        Role::Pure,
        "source:vector #permutation:ints/rank(source) -> result:vector &permutation &elements(source,result)",
        " %source, #permutation$attrs : !source to !result",
    ),
    ops(
        "contract",
        Role::Pure,
        "x:vector y:vector sum=result x_mask?=bool(x) y_mask?=bool(y) #indexing_maps:maps \
         #iterator_types:iterators(vector) #kind? -> result &halves &contract",
        " $traits(indexing_maps,iterator_types,kind) %x, %y, %sum{, %x_mask, %y_mask}$attrs : !x, !y into !result",
    ),
    ops(
        "outerproduct",
        Role::Pure,
        "x:vector y sum?=result -> result:vector &elements(x,y,result)",
        " %x, %y{, %sum}$attrs : !x, !y$product_type",
    ),
    ops(
        "reduction",
        Role::Pure,
        "source:vector start?=result #kind:flags(vector.kind) #fastmath?:flags(arith.fastmath) \
         -> result=element(source)",
        " #kind, %source{, %start}{ fastmath#fastmath}$attrs : !source into !result",
    ),
    ops(
        "multi_reduction",
        Role::Pure,
        "source:vector start=result #kind:flags(vector.kind) #reduction_dims:ints -> result \
         &elements(source,result) &drops(reduction_dims,source,result)",
        " #kind, %source, %start$attrs #reduction_dims : !source to !result",
    ),
    ops(
        "scan",
        Role::Pure,
        "source:vector start:vector #kind:flags(vector.kind) #reduction_dim:int -> result=source last=start \
         &drops(reduction_dim,source,start)",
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
