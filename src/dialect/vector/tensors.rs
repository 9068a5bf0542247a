//! The `vector` ops that take tensors. On buffers, those that write lose their result.

use crate::dialect::form::{Effect, Form};
use crate::dialect::lowering::Lowering;
use crate::dialect::row::{Row, access, ops};
use crate::ir::{AffineExpr, MlirVersion, Module, Op, Use, Value};

pub(in crate::dialect) const OPS: &[Row] = &[
    ops(
        "transfer_read",
        access(1, 0, true),
        "base:shaped indices*:index/rank(base) padding=element(base) mask?:vector #permutation_map:map \
         #in_bounds:array -> vector:vector &transfer",
        " %base[%indices], %padding{, %mask}$transfer_attrs : !base, !vector$transfer_defaults(base,vector)",
    )
    .on_tensors(&Form { lower: lower_read, ..Form::READER }),
    ops(
        "transfer_write",
        access(0, 2, true),
        "vector:vector base:shaped indices*:index/rank(base) mask?:vector #permutation_map:map #in_bounds:array \
         -> result?=base &transfer &updates",
        " %vector, %base[%indices]{, %mask}$transfer_attrs : !vector, !base$transfer_defaults(base,vector)\
         $tensor_results(base)",
    )
    .on_tensors(&Form {
        effect: |module, at| Effect::destination(module, at, 0),
        overwrites,
        lower: lower_write,
        ..Form::READER
    }),
    ops(
        "gather",
        access(1, 0, false),
        "base:shaped offsets*:index/rank(base) indices:vector mask:vector=bool(fallback) fallback:vector \
         -> result=fallback &elements(base,result) &shapes(indices,result)",
        " %base[%offsets] [%indices], %mask, %fallback$attrs : !base, !indices, !mask, !fallback into !result",
    )
    .on_tensors(&Form::READER),
    ops(
        "scatter",
        access(0, 1, false),
        "base:shaped offsets*:index/rank(base) indices:vector mask:vector=bool(value) value:vector -> result?=base \
         &elements(base,value) &shapes(indices,value) &updates",
        " %base[%offsets] [%indices], %mask, %value$attrs : !base, !indices, !mask, !value{ -> !result}",
    )
    .on_tensors(&Form {
        effect: |module, at| Effect::destination(module, at, 0),
        lower: |to, op| to.drop_result(op, 0, to.module.operand(op, 0)),
        ..Form::READER
    }),
];

pub(in crate::dialect) fn is_mask(module: &Module, op: Op) -> bool {
    module.op_name(op) == "vector.mask"
}

/// Whether the op moves a vector of rank zero to or from a buffer whose last stride is not one.
/// MLIR 22 cannot lower such a transfer, so it becomes a load or a store.
fn moves_strided_element(module: &Module, op: Op, vector: Value, buffer: Value) -> bool {
    let (vector, memref) = (module.type_of(vector), module.memref_of(buffer));
    let stride = memref.and_then(|memref| module.strided(memref)?.strides.last().copied());
    module.shape(vector).is_some_and(<[i64]>::is_empty)
        && stride.is_some_and(|stride| stride != 1)
        && memref.is_some_and(|memref| memref.element == module.element_type(vector))
        && module.version == MlirVersion::V22
        && module.segment(op, 3).is_empty()
        && module.preparation_point(op) == op
}

fn lower_read(to: &mut Lowering, op: Op) {
    let (vector, buffer) = (to.module.result(op, 0), to.module.operand(op, 0));
    if moves_strided_element(to.module, op, vector, buffer) {
        let (operands, ty) = ([&[buffer], to.module.segment(op, 1)].concat(), to.module.type_of(vector));
        let mut builder = to.before(op);
        let element = builder.value("memref.load", &operands, builder.module.element_type(ty));
        let loaded = builder.value("vector.broadcast", &[element], ty);
        to.replace(op, loaded);
    }
}

fn lower_write(to: &mut Lowering, op: Op) {
    let (vector, buffer) = (to.module.operand(op, 0), to.module.operand(op, 1));
    if !moves_strided_element(to.module, op, vector, buffer) {
        return to.drop_result(op, 0, buffer);
    }
    let (indices, ty) = (to.module.segment(op, 2).to_vec(), to.module.element_type(to.module.type_of(vector)));
    let extraction = to.before(op).op("vector.extract", &[vector], &[ty]);
    to.module.set_ints_attr(extraction, "static_position", &[]);
    let operands = [&[to.module.result(extraction, 0), buffer], &indices[..]].concat();
    to.before(op).op("memref.store", &operands, &[]);
    to.replace(op, buffer);
}

/// Whether a `transfer_write` sets every element of its destination.
fn overwrites(module: &Module, at: Use) -> bool {
    let op = at.op;
    let shape = |index: usize| module.shape(module.type_of(module.operand(op, index))).unwrap_or_default();
    let (lanes, sizes) = (shape(0), shape(1));
    let is_masked =
        module.operands(op).len() > 2 + sizes.len() || module.parent_op(op).is_some_and(|owner| is_mask(module, owner));
    let Some(map) = module.attr(op, "permutation_map").and_then(|map| module.as_map(map)) else { return false };
    let written = |axis: usize| {
        let lane = map.results.iter().position(|expr| *expr == AffineExpr::Dim(axis as u32));
        lane.and_then(|lane| lanes.get(lane).copied()).unwrap_or(1)
    };
    at.index == 1
        && !is_masked
        && module.operands(op)[2..].iter().all(|&index| module.constant_int(index) == Some(0))
        && sizes.iter().enumerate().all(|(axis, size)| (0..=written(axis)).contains(size))
}

/// A mask yields just what its op returns, and a write to a buffer returns nothing.
pub(in crate::dialect) fn lower_yield(to: &mut Lowering, op: Op) {
    let Some(mask) = to.module.parent_op(op).filter(|&owner| is_mask(to.module, owner)) else { return };
    for index in (0..to.module.operands(op).len()).rev() {
        let yielded = to.module.operand(op, index);
        if to.module.is_memref(yielded) {
            to.module.remove_operand(op, index);
            to.drop_result(mask, index, yielded);
        }
    }
}
