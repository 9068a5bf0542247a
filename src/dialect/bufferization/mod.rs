//! The `bufferization` dialect.

pub(super) mod tensors;

use super::row::{CAST, access, ops};
use super::{Role, Row};
use crate::ir::MlirVersion::{V15, V19};

pub(super) const OPS: &[Row] = &[
    ops(
        "alloc_tensor",
        Role::Guarded,
        "sizes*:index copy?=result hint?:index -> result:tensor &alloc_tensor",
        "(%sizes){ copy(%copy)}{ size_hint=%hint}$attrs : !result",
    ),
    ops("dealloc_tensor", Role::Effect, "tensor:any_tensor", " %tensor$attrs : !tensor"),
    ops("clone", Role::Clone, "source:any_memref -> result:any_memref &cast", CAST),
    ops(
        "dealloc",
        Role::Unknown,
        "buffers*:any_memref conditions*:i1/count(buffers) retained*:any_memref -> results*:i1",
        "{ (%buffers : !buffers) if (%conditions)}{ retain (%retained : !retained)}$attrs",
    ),
    ops(
        "materialize_in_destination",
        access(0, 2, true),
        "source:any_tensor dest:shaped #restrict?:unit #writable?:unit -> result?=dest &materialize",
        " %source in{ #restrict}{ #writable} %dest$attrs : $signature",
    )
    .formerly_as(V15, "memref.tensor_store", " %source, %dest$attrs : !dest$stored_tensor(restrict,writable)"),
    ops(
        "to_buffer",
        Role::ToBuffer,
        "source:any_tensor=tensor(result) #read_only?:unit -> result:any_memref",
        " %source{ #read_only}$attrs : !source to !result",
    )
    .formerly_as(V19, "bufferization.to_memref", " %source{19+ #read_only}$attrs : !result"),
    ops(
        "to_tensor",
        Role::ToTensor,
        "source:any_memref #restrict?:unit #writable?:unit -> result:any_tensor=tensor(source)",
        " %source{19+ #restrict}{19+ #writable}$attrs : !source{22! to !result}",
    ),
];
