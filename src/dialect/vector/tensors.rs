//! The `vector` ops on buffers. Those that write lose their result.

use crate::dialect::lowering::Lowering;
use crate::dialect::tensors::{Effect, Form};
use crate::ir::{AffineExpr, Module, Op, Use};

pub(in crate::dialect) fn form(name: &str) -> Option<&'static Form> {
    Some(match name {
        "transfer_read" | "gather" => &Form::READER,
        "transfer_write" => &Form {
            effect: |module, at| Effect::destination(0, !overwrites(module, at)),
            lower: |to, op| to.drop_result(op, 0, to.module.operand(op, 1)),
            ..Form::READER
        },
        "scatter" => &Form {
            effect: |_, _| Effect::destination(0, true),
            lower: |to, op| to.drop_result(op, 0, to.module.operand(op, 0)),
            ..Form::READER
        },
        _ => return None,
    })
}

pub(in crate::dialect) fn is_mask(module: &Module, op: Op) -> bool {
    module.op_name(op) == "vector.mask"
}

/// Whether a `transfer_write` sets every element of its destination.
fn overwrites(module: &Module, at: Use) -> bool {
    let op = at.op;
    let shape = |index: usize| module.shape(module.type_of(module.operand(op, index))).unwrap_or_default();
    let (lanes, sizes) = (shape(0), shape(1));
    let is_masked =
        module.operands(op).len() > 2 + sizes.len() || module.parent_op(op).is_some_and(|owner| is_mask(module, owner));
    let map = module.attr(op, "permutation_map").and_then(|map| module.as_map(map));
    let written = |axis: usize| {
        let lane = match map {
            Some(map) => map.results.iter().position(|expr| *expr == AffineExpr::Dim(axis as u32)),
            None => (axis + lanes.len()).checked_sub(sizes.len()),
        };
        lane.and_then(|lane| lanes.get(lane).copied()).unwrap_or(1)
    };
    !is_masked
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
