//! The `tensor` dialect. Here are the ops on a whole tensor or on one element.

pub(super) mod assembled;
pub(super) mod indexed;
pub(super) mod reshapes;
pub(super) mod slices;

use super::arith::tensors::POINTWISE;
use super::form::{Contents, Effect, Form, Relation};
use super::lowering::Lowering;
use super::role::Role;
use super::row::{self, Row, ops};
use crate::ir::MlirVersion::V15;
use crate::ir::{Module, Op, Type};

pub(super) const OPS: &[Row] = &[
    ops("empty", Role::Guarded, "sizes*:index/dynamic(result) -> result:tensor", "(%sizes)$attrs : !result")
        .formerly_as(V15, "linalg.init_tensor", " [$all_sizes]$attrs : !result")
        .on_tensors(&EMPTY),
    ops("cast", Role::Guarded, "source:any_tensor -> result:any_tensor &cast", row::CAST)
        .result_named_alike()
        .on_tensors(&CAST),
    ops("bitcast", Role::Guarded, "source:any_tensor -> result:any_tensor &same_shape &same_width", row::CAST)
        .on_tensors(&POINTWISE),
    ops("dim", Role::Guarded, "source:any_tensor axis:index -> result:index", "$attrs %source, %axis : !source")
        .result_named_alike()
        .on_tensors(&Form { lower: |to, op| to.module.rename_op(op, "memref.dim"), ..SHAPE_QUERY }),
    ops("rank", Role::Guarded, "source:any_tensor -> result:index", " %source$attrs : !source")
        .result_named_alike()
        .on_tensors(&Form { lower: |to, op| to.module.rename_op(op, "memref.rank"), ..SHAPE_QUERY }),
    ops(
        "extract",
        Role::Guarded,
        "source:tensor indices*:index/rank(source) -> result=element(source)",
        " %source[%indices]$attrs : !source",
    )
    .result_named("extracted")
    .on_tensors(&Form { lower: |to, op| to.module.rename_op(op, "memref.load"), ..Form::READER }),
    ops(
        "insert",
        Role::Guarded,
        "value=element(dest) dest:tensor indices*:index/rank(dest) -> result=dest",
        " %value into %dest[%indices]$attrs : !dest",
    )
    .result_named("inserted")
    .on_tensors(&Form {
        effect: |module, at| Effect::destination(module, at, 0),
        lower: lower_insert,
        ..Form::READER
    }),
];

const EMPTY: Form = Form { contents: |_, _| Contents::Undefined, lower: |to, op| to.become_alloc(op), ..Form::READER };

const SHAPE_QUERY: Form = Form { effect: |_, _| Effect::default(), ..Form::READER };

const CAST: Form =
    Form { effect: |_, _| Effect::view(Relation::Same), result_type: cast_type, lower: lower_cast, ..Form::READER };

fn cast_type(module: &mut Module, op: Op, _: usize, source: Type) -> Option<Type> {
    Some(module.with_shape_of(source, module.type_of(module.result(op, 0))))
}

fn lower_cast(to: &mut Lowering, op: Op) {
    let source = to.module.operand(op, 0);
    if to.module.type_of(source) == to.module.type_of(to.module.result(op, 0)) {
        to.replace(op, source);
    } else {
        to.module.rename_op(op, "memref.cast");
    }
}

fn lower_insert(to: &mut Lowering, op: Op) {
    to.drop_result(op, 0, to.module.operand(op, 1));
    to.module.rename_op(op, "memref.store");
}
