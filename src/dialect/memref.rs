//! The `memref` dialect.

use super::role::{Role, View};
use super::row::{CAST, COLLAPSE, EXPAND, Row, access, kept, ops, sliced, yields};

const ALLOCATION: &str =
    "sizes*:index/dynamic(result) symbols*:index #alignment?:int -> result:memref &alloc &alignment";
const ALLOCATE: &str = "(%sizes){[%symbols]}$attrs : !result";
const INSPECT: &str = " %source : !source -> $result_types$attrs";

pub(super) const OPS: &[Row] = &[
    ops("alloc", Role::Alloc, ALLOCATION, ALLOCATE).result_named_alike(),
    ops("alloca", Role::StackAlloc, ALLOCATION, ALLOCATE).result_named_alike(),
    ops(
        "realloc",
        Role::Realloc,
        "source:memref size?:index/dynamic(result) #alignment?:int -> result:memref &realloc &alignment",
        " %source{(%size)}$attrs : !source to !result",
    ),
    ops("dealloc", Role::Dealloc, "buffer:any_memref", " %buffer$attrs : !buffer"),
    ops(
        "copy",
        Role::Copy,
        "source:any_memref target:any_memref &copy",
        " %source, %target$attrs : !source to !target",
    ),
    ops(
        "load",
        access(1, 0, true),
        "base:memref indices*:index/rank(base) -> result=element(base)",
        " %base[%indices]$attrs : !base",
    ),
    ops(
        "store",
        access(0, 2, true),
        "value=element(base) base:memref indices*:index/rank(base)",
        " %value, %base[%indices]$attrs : !base",
    ),
    ops(
        "atomic_rmw",
        access(2, 2, true),
        "value=element(base) base:memref indices*:index/rank(base) #kind:reduction -> result=value",
        " #kind %value, %base[%indices]$attrs : (!value, !base) -> !result",
    ),
    ops(
        "generic_atomic_rmw",
        access(1, 1, true),
        "base:memref indices*:index/rank(base) {memref.atomic_yield} -> result=element(base) &atomic",
        " %base[%indices] : !base $body$attrs",
    ),
    ops("atomic_yield", Role::Yield, "value", " %value$attrs : !value"),
    ops("dim", Role::Dim, "source:any_memref axis:index -> result:index", "$attrs %source, %axis : !source")
        .result_named_alike(),
    ops("rank", Role::Rank, "source:any_memref -> result:index", " %source$attrs : !source"),
    ops("extract_aligned_pointer_as_index", Role::Address, "source:any_memref -> result:index", INSPECT)
        .result_named("intptr"),
    ops(
        "extract_strided_metadata",
        Role::View(View::Metadata),
        "source:memref -> base:memref offset:index extents*:index &metadata",
        INSPECT,
    ),
    ops("cast", Role::View(View::Cast), "source:any_memref -> result:any_memref &cast", CAST)
        .result_named_alike()
        .renaming(),
    ops(
        "memory_space_cast",
        Role::View(View::Other),
        "source:any_memref -> result:any_memref &same_shape &elements(source,result)",
        CAST,
    )
    .result_named("memspacecast")
    .renaming(),
    ops(
        "subview",
        Role::View(View::Subview),
        sliced!(signature "source:memref", "source", "-> result:memref &extract_slice &subview"),
        sliced!(format " %source", " : !source to !result"),
    )
    .result_named_alike(),
    ops(
        "reinterpret_cast",
        Role::View(View::Reinterpret),
        "source:any_memref offsets*:index/holes(static_offsets) sizes*:index/holes(static_sizes) \
         strides*:index/holes(static_strides) #static_offsets:ints #static_sizes:ints/rank(result) \
         #static_strides:ints/rank(result) -> result:memref &reinterpret",
        " %source to offset: [$mixed(offsets,static_offsets)], sizes: [$mixed(sizes,static_sizes)], \
         strides: [$mixed(strides,static_strides)]$attrs : !source to !result",
    )
    .result_named_alike(),
    ops(
        "collapse_shape",
        Role::View(View::Collapse),
        "source:memref #reassociation:array -> result:memref &collapse",
        COLLAPSE,
    )
    .result_named_alike(),
    ops(
        "expand_shape",
        Role::View(View::Expand),
        "source:memref sizes*:index #reassociation:array #static_output_shape:ints/rank(result) \
         -> result:memref &expand",
        EXPAND,
    )
    .result_named_alike(),
    ops(
        "view",
        Role::View(View::Bytes),
        "source:memref shift:index sizes*:index/dynamic(result) -> result:memref &view",
        " %source[%shift][%sizes]$attrs : !source to !result",
    )
    .result_named_alike(),
    ops(
        "reshape",
        Role::View(View::Other),
        "source:any_memref shape:memref -> result:any_memref &reshape",
        " %source(%shape)$attrs : $signature",
    )
    .result_named_alike(),
    ops(
        "transpose",
        Role::View(View::Transpose),
        "source:memref #permutation:map/rank(source) -> result:memref &permutation",
        " %source $bare_map(permutation)$attrs : !source to !result",
    )
    .result_named_alike(),
    ops(
        "assume_alignment",
        Role::View(View::Other),
        "source:memref #alignment:int32 -> result?=source &alignment",
        " %source, #alignment$attrs : !source",
    )
    .result_named("assume_align")
    .renaming(),
    ops("distinct_objects", Role::Unknown, "buffers*:memref -> results*=buffers", " %buffers$attrs : !buffers"),
    ops(
        "global",
        Role::Global,
        "#sym_name:name #sym_visibility?:string #type:type #initial_value? #constant?:unit #alignment?:int \
         &global &alignment",
        "{ #sym_visibility}{ #constant} #sym_name : #type$initial_value(initial_value)$attrs",
    ),
    ops("get_global", Role::GetGlobal, "#name:symbol -> result:memref &get_global", " #name : !result$attrs"),
    ops("alloca_scope", Role::Scope, "{~memref.alloca_scope.return} -> results* &yields", "$results $body$attrs"),
    yields("alloca_scope.return"),
    kept("dma_start").lasting(),
    kept("dma_wait prefetch"),
];
