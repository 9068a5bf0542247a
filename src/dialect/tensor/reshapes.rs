//! The `tensor` ops that give the same elements another shape.

use crate::dialect::form::{Effect, Form, Relation};
use crate::dialect::lowering::Lowering;
use crate::dialect::role::Role;
use crate::dialect::row::{self, Row, ops};
use crate::ir::{Layout, MemRef, Module, Op, Shape, Type, Use};

pub(in crate::dialect) const OPS: &[Row] = &[
    ops(
        "collapse_shape",
        Role::Guarded,
        "source:tensor #reassociation:array -> result:tensor &collapse",
        row::COLLAPSE,
    )
    .result_named("collapsed")
    .on_tensors(&COLLAPSE),
    ops(
        "expand_shape",
        Role::Guarded,
        "source:tensor sizes*:index #reassociation:array #static_output_shape:ints/rank(result) \
         -> result:tensor &expand",
        row::EXPAND,
    )
    .result_named("expanded")
    .on_tensors(&EXPAND),
    ops(
        "reshape",
        Role::Guarded,
        "source:any_tensor shape:tensor -> result:any_tensor &reshape &same_count",
        " %source(%shape)$attrs : $signature",
    )
    .result_named_alike()
    .on_tensors(&RESHAPE),
];

const COLLAPSE: Form = Form {
    // It may have to copy.
    effect: |_, _| Effect { reads: true, ..Effect::view(Relation::Reshaped) },
    result_type: |module, op, _, source| {
        module.collapsed_type(source, &module.reassociation(op), &module.result_shape(op))
    },
    lower: lower_collapse,
    ..Form::READER
};

const EXPAND: Form = Form {
    effect: |_, _| Effect::view(Relation::Reshaped),
    result_type: |module, op, _, source| {
        module.expanded_type(source, &module.reassociation(op), &module.result_shape(op))
    },
    lower: lower_expand,
    ..Form::READER
};

const RESHAPE: Form = Form {
    effect: |_, at| if at.index == 0 { Effect::view(Relation::Reshaped) } else { Effect::read() },
    result_type: reshape_type,
    lower: |to, op| to.module.rename_op(op, "memref.reshape"),
    ..Form::READER
};

fn reshape_type(module: &mut Module, op: Op, _: usize, source: Type) -> Option<Type> {
    let space = module.memref(source).filter(|source| source.layout == Layout::Identity)?.space;
    Some(module.plain_buffer_type(module.type_of(module.result(op, 0)), space))
}

/// A memref of rank zero is reshaped only to and from sizes that are stated to be one.
fn with_unit_sizes(module: &mut Module, ty: Type) -> Type {
    let memref = module.memref(ty).expect("the op is on buffers").clone();
    module.memref_type(MemRef { shape: Some(Shape::from_elem(1, memref.sizes().len())), ..memref })
}

fn lower_collapse(to: &mut Lowering, op: Op) {
    to.module.rename_op(op, "memref.collapse_shape");
    if to.module.result_shape(op).is_empty() {
        let source = to.module.operand(op, 0);
        let ones = with_unit_sizes(to.module, to.module.type_of(source));
        let source = to.before(op).cast(source, ones);
        to.module.set_operand(Use::new(op, 0), source);
    }
}

fn lower_expand(to: &mut Lowering, op: Op) {
    let module = &mut *to.module;
    module.rename_op(op, "memref.expand_shape");
    if module.reassociation(op).is_empty() {
        let (source, result) = (module.operand(op, 0), module.result(op, 0));
        let ones = with_unit_sizes(module, module.type_of(result));
        module.retype_behind_cast(result, ones);
        module.set_operands(op, &[source]);
        module.set_ints_attr(op, "static_output_shape", &module.result_shape(op));
    }
}
