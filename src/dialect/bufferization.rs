//! The `bufferization` dialect. On buffers, most of its ops disappear.

use super::form::{Contents, Effect, Form};
use super::lowering::Lowering;
use super::role::Role;
use super::row::{CAST, Row, access, ops};
use crate::ir::MlirVersion::{V15, V19};
use crate::ir::{Builder, Layout, List, Module, Op, Use, Value};

pub(super) const OPS: &[Row] = &[
    ops(
        "alloc_tensor",
        Role::Guarded,
        "sizes*:index copy?=result hint?:index -> result:tensor &alloc_tensor",
        "(%sizes){ copy(%copy)}{ size_hint=%hint}$attrs : !result",
    )
    .on_tensors(&Form { contents: allocated_contents, lower: lower_alloc_tensor, ..Form::READER }),
    ops("dealloc_tensor", Role::Effect, "tensor:any_tensor", " %tensor$attrs : !tensor").on_tensors(&Form {
        effect: |_, _| Effect::default(),
        lower: |to, op| to.module.rename_op(op, "memref.dealloc"),
        ..Form::READER
    }),
    ops("clone", Role::Clone, "source:any_memref -> result:any_memref &cast", CAST),
    Row {
        frees: true,
        ..ops(
            "dealloc",
            Role::Unknown,
            "buffers*:any_memref conditions*:i1/count(buffers) retained*:any_memref -> results*:i1",
            "{ (%buffers : !buffers) if (%conditions)}{ retain (%retained : !retained)}$attrs",
        )
    },
    ops(
        "materialize_in_destination",
        access(0, 2, true),
        "source:any_tensor dest:shaped #restrict?:unit #writable?:unit -> result?=dest &materialize",
        " %source in{ #restrict}{ #writable} %dest$attrs : $signature",
    )
    .formerly_as(V15, "memref.tensor_store", " %source, %dest$attrs : !dest$stored_tensor(restrict,writable)")
    .on_tensors(&Form {
        effect: materialize_effect,
        overwrites: |_, at| at.index == 1,
        lower: lower_materialize,
        ..Form::READER
    }),
    ops(
        "to_buffer",
        Role::ToBuffer,
        "source:any_tensor=tensor(result) #read_only?:unit -> result:any_memref",
        " %source{ #read_only}$attrs : !source to !result",
    )
    .formerly_as(V19, "bufferization.to_memref", " %source{19+ #read_only}$attrs : !result")
    .on_tensors(&Form { effect: to_buffer_effect, lower: lower_to_buffer, ..Form::READER }),
    ops(
        "to_tensor",
        Role::ToTensor,
        "source:any_memref #restrict?:unit #writable?:unit -> result:any_tensor=tensor(source)",
        " %source{19+ #restrict}{19+ #writable}$attrs : !source{22! to !result}",
    )
    .on_tensors(&Form {
        contents: borrowed_contents,
        lower: |to, op| to.replace(op, to.module.operand(op, 0)),
        ..Form::READER
    }),
];

pub(super) fn is_materialization(module: &Module, op: Op) -> bool {
    module.op_name(op) == "bufferization.materialize_in_destination"
}

impl Module {
    /// Whether the op takes a tensor from a memref or puts one there, and says that no other op does so for that memory.
    pub fn is_restricted(&self, op: Op) -> bool {
        (self.role(op) == Role::ToTensor || is_materialization(self, op)) && self.attr(op, "restrict").is_some()
    }
}

impl Builder<'_> {
    /// A tensor for the memref that `materialization` writes, which takes over its `restrict`.
    pub(super) fn borrow_destination(&mut self, materialization: Op) -> Option<Value> {
        let restrict = self.module.remove_attr(materialization, "restrict")?;
        let (source, target) = (self.module.operand(materialization, 0), self.module.operand(materialization, 1));
        let op = self.op("bufferization.to_tensor", &[target], &[self.module.type_of(source)]);
        self.module.set_attr(op, "restrict", restrict);
        self.module.set_attr(op, "writable", restrict);
        Some(self.module.result(op, 0))
    }
}

/// The operand whose contents an `alloc_tensor` starts with.
fn copied(module: &Module, op: Op) -> Option<Value> {
    module.segment(op, 1).first().copied()
}

fn allocated_contents(module: &Module, op: Op) -> Contents {
    if copied(module, op).is_some() { Contents::Computed } else { Contents::Undefined }
}

fn borrowed_contents(module: &Module, op: Op) -> Contents {
    let is_restrict = module.attr(op, "restrict").is_some();
    let layout = module.memref_of(module.operand(op, 0)).filter(|memref| memref.layout != Layout::Identity);
    let repeats_elements = layout.and_then(|memref| module.strided(memref)).is_some_and(|it| it.strides.contains(&0));
    Contents::Borrowed {
        writable: is_restrict && module.attr(op, "writable").is_some() && !repeats_elements,
        // MLIR 15 has no way to promise it.
        unique: is_restrict || module.version == V15,
    }
}

fn materialize_effect(module: &Module, at: Use) -> Effect {
    if at.index == 0 { Effect::read() } else { Effect { in_place_only: true, ..Effect::destination(module, at, 0) } }
}

fn to_buffer_effect(module: &Module, at: Use) -> Effect {
    Effect { writes: module.attr(at.op, "read_only").is_none(), lends: true, ..Effect::read() }
}

fn lower_alloc_tensor(to: &mut Lowering, op: Op) {
    if let Some(source) = copied(to.module, op) {
        if to.module.uses(to.module.result(op, 0)).is_empty() {
            return to.module.erase(op);
        }
        let buffer = to.duplicate_as(op, source, to.module.type_of(to.module.result(op, 0)), true);
        return to.replace(op, buffer);
    }
    let sizes = List::from_slice(to.module.segment(op, 0));
    to.module.set_operands(op, &sizes);
    for name in ["memory_space", "bufferization.escape"] {
        to.module.remove_attr(op, name);
    }
    to.become_alloc(op);
}

fn lower_materialize(to: &mut Lowering, op: Op) {
    let (source, target) = (to.module.operand(op, 0), to.module.operand(op, 1));
    if to.mimics || to.module.strip_renames(source) != to.module.strip_renames(target) {
        to.copy(op, source, target);
    }
    to.replace(op, target);
}

fn lower_to_buffer(to: &mut Lowering, op: Op) {
    let buffer = to.convert(op, to.module.operand(op, 0), to.module.type_of(to.module.result(op, 0)));
    to.replace(op, buffer);
}
