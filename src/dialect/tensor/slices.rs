//! The `tensor` ops that take out a slice or put one in.

use crate::dialect::form::{Effect, Form, Relation};
use crate::dialect::lowering::Lowering;
use crate::dialect::role::Role;
use crate::dialect::row::{Row, ops, sliced};
use crate::dialect::views::{Extent, Slice};
use crate::ir::{Builder, Module, Op, Type, Use, Value};

const INSERTION: &str = sliced!(format " %source into %dest", " : !source into !dest");

pub(in crate::dialect) const OPS: &[Row] = &[
    ops(
        "extract_slice",
        Role::Guarded,
        sliced!(signature "source:tensor", "source", "-> result:tensor &extract_slice"),
        sliced!(format " %source", " : !source to !result"),
    )
    .result_named("extracted_slice")
    .on_tensors(&EXTRACT_SLICE),
    ops(
        "insert_slice",
        Role::Guarded,
        sliced!(signature "source:tensor dest:tensor", "dest", "-> result=dest &insert_slice"),
        INSERTION,
    )
    .result_named("inserted_slice")
    .on_tensors(&INSERT_SLICE),
    ops(
        "parallel_insert_slice",
        Role::Effect,
        sliced!(signature "source:tensor dest:tensor", "dest", "&insert_slice &shared_dest"),
        INSERTION,
    )
    .on_tensors(&Form { effect: parallel_insert_effect, ..INSERT_SLICE }),
];

const EXTRACT_SLICE: Form = Form {
    effect: |_, _| Effect::view(Relation::Slice),
    result_type: |module, op, _, source| module.subview_type(source, &module.slice(op), &module.result_shape(op)),
    lower: |to, op| to.module.rename_op(op, "memref.subview"),
    ..Form::READER
};

const INSERT_SLICE: Form = Form {
    effect: |module, at| if at.index == 0 { Effect::read() } else { Effect::destination(module, at, 0) },
    overwrites: inserts_whole,
    result_type: |module, _, _, target| module.strided(module.memref(target)?).map(|_| target),
    inserts_slice: true,
    lower: lower_insert_slice,
    ..Form::READER
};

fn inserts_whole(module: &Module, at: Use) -> bool {
    let (slice, shape) = (module.constant_slice(at.op), module.shape(module.type_of(module.used(at))));
    at.index == 1
        && slice.sizes.iter().zip(shape.unwrap_or_default()).all(|(&size, &whole)| size == Extent::Static(whole))
        && slice.offsets.iter().all(|&offset| offset == Extent::Static(0))
        && slice.strides.iter().all(|&stride| stride == Extent::Static(1))
}

fn parallel_insert_effect(_: &Module, at: Use) -> Effect {
    if at.index == 0 { Effect::read() } else { Effect { writes: true, in_place_only: true, ..Effect::default() } }
}

fn lower_insert_slice(to: &mut Lowering, op: Op) {
    let (source, target) = (to.module.operand(op, 0), to.module.operand(op, 1));
    to.copy_into(op, source, target, &to.module.slice(op));
    to.replace(op, target);
}

impl Builder<'_> {
    /// The part of its destination that `insertion` replaces, as a tensor of type `ty`.
    pub fn destination_of(&mut self, insertion: Op, ty: Type) -> Option<Value> {
        let (source, target) =
            (self.module.type_of(self.module.operand(insertion, 0)), self.module.operand(insertion, 1));
        let part = if self.module.is_memref(target) {
            self.borrow_destination(insertion)?
        } else if self.module.attr(insertion, "static_sizes").is_some() {
            let extraction = self.sliced("tensor.extract_slice", &[target], &self.module.slice(insertion), source);
            self.module.result(extraction, 0)
        } else {
            target
        };
        Some(if self.module.type_of(part) == ty { part } else { self.value("tensor.cast", &[part], ty) })
    }
}

impl Slice {
    /// The strides of the axes that may have several elements.
    pub fn steps(&self) -> impl Iterator<Item = Extent> {
        let axes = self.strides.iter().zip(&self.sizes);
        axes.filter(|(_, size)| !matches!(size, Extent::Static(0 | 1))).map(|(&stride, _)| stride)
    }
}

impl Module {
    /// The op's slice, with numbers for the values that are constants.
    pub fn constant_slice(&self, op: Op) -> Slice {
        let mut slice = self.slice(op);
        for extent in slice.offsets.iter_mut().chain(&mut slice.sizes).chain(&mut slice.strides) {
            if let Some(number) = extent.value().and_then(|value| self.constant_int(value)) {
                *extent = Extent::Static(number);
            }
        }
        slice
    }
}
