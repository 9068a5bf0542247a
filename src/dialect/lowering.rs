//! The means by which a dialect turns an op on tensors into ops on buffers.

use super::constants::Constants;
use super::views::{Extent, Slice};
use crate::ir::{Attr, Builder, Layout, List, MemRef, Module, Op, Shape, Strided, Type, Value};

pub(crate) struct Lowering<'m> {
    pub module: &'m mut Module,
    pub alignment: u64,
    /// Whether to write the ops that mlir-opt writes, where others would be cheaper or plainer.
    pub mimics: bool,
    /// The copies that were made since this list was last emptied.
    pub copies: Vec<Op>,
    /// New ops that may turn out to be unused, such as the buffer of an empty tensor.
    pub blanks: Vec<Op>,
    /// A layout or a memory space has forced a copy, so tensors that the analysis put in one buffer may have two.
    pub has_moved_buffer: bool,
    pub(super) constants: Constants,
}

impl<'m> Lowering<'m> {
    pub fn new(module: &'m mut Module, alignment: u64, mimics: bool) -> Lowering<'m> {
        let (copies, blanks, constants) = Default::default();
        Lowering { module, alignment, mimics, copies, blanks, has_moved_buffer: false, constants }
    }

    /// A builder for what has to run before `op`.
    pub fn before(&mut self, op: Op) -> Builder<'_> {
        let span = self.module.span(op);
        Builder { span, ..self.module.before(self.module.preparation_point(op)) }
    }

    pub fn copy(&mut self, op: Op, source: Value, target: Value) {
        match self.constants.splat(source).filter(|_| !self.mimics) {
            Some(element) => {
                let ty = self.module.element_type(self.module.type_of(source));
                let mut builder = self.before(op);
                let constant = builder.op("arith.constant", &[], &[ty]);
                builder.module.set_attr(constant, "value", element);
                builder.module.name_value(builder.module.result(constant, 0), "cst");
                builder.fill(builder.module.result(constant, 0), target);
            }
            None => {
                let copy = self.before(op).copy(source, target);
                self.copies.push(copy);
            }
        }
    }

    /// Copies `source` to a part of `target`, which is strided.
    pub fn copy_into(&mut self, op: Op, source: Value, target: Value, slice: &Slice) {
        let shape = Shape::from_slice(self.module.shape(self.module.type_of(source)).unwrap_or_default());
        let part = self.before(op).subview(target, slice, &shape).expect("the slice has the shape of its source");
        self.copy(op, source, part);
    }

    /// A new buffer of type `ty` with the sizes of `source`, and with its contents if asked.
    pub fn duplicate_as(&mut self, op: Op, source: Value, ty: Type, with_contents: bool) -> Value {
        if self.module.shape(ty).is_none() {
            let clone = self.before(op).op("bufferization.clone", &[source], &[ty]);
            self.copies.push(clone);
            return self.module.result(clone, 0);
        }
        let sizes = self.before(op).sizes(source);
        let target = self.alloc(op, ty, &sizes);
        let (made, original) =
            (self.module.defining_op(target), self.module.defining_op(self.module.strip_casts(source)));
        let stated = original.and_then(|original| self.module.int_attr(original, "alignment")).filter(|_| !self.mimics);
        if let (Some(made), Some(bytes)) = (made, stated.filter(|&bytes| bytes > self.alignment as i64)) {
            self.module.set_int_attr(made, "alignment", bytes);
        }
        if with_contents {
            self.copy(op, source, target);
        }
        target
    }

    pub fn duplicate(&mut self, op: Op, source: Value, with_contents: bool) -> Value {
        let ty = self.module.with_layout(self.module.type_of(source), Layout::Identity);
        self.duplicate_as(op, source, ty, with_contents)
    }

    /// `buffer` as a `ty`: by a cast where that cannot fail, and otherwise by a copy.
    pub fn convert(&mut self, op: Op, buffer: Value, ty: Type) -> Value {
        let plain = self.module.with_layout(ty, Layout::Identity);
        let is_allocatable = self.module.memref(ty).is_some_and(|memref| match self.module.strided(memref) {
            Some(strided) => !strided.strides.iter().chain([&strided.offset]).any(|&step| step == crate::ir::DYNAMIC),
            None => true,
        });
        let buffer = if self.module.always_casts(self.module.type_of(buffer), ty) {
            buffer
        } else if is_allocatable && !self.module.always_casts(plain, ty) {
            self.duplicate_as(op, buffer, ty, true)
        } else {
            self.duplicate_as(op, buffer, plain, true)
        };
        self.before(op).cast(buffer, ty)
    }

    /// `sizes` has every axis. Those that `ty` states are ignored.
    pub fn alloc(&mut self, op: Op, ty: Type, sizes: &[Extent]) -> Value {
        let shape = Shape::from_slice(self.module.shape(ty).unwrap_or_default());
        let dynamic = sizes.iter().zip(shape).filter(|&(_, stated)| stated == crate::ir::DYNAMIC);
        let dynamic: List<Value> = dynamic.map(|(&size, _)| self.before(op).extent(size)).collect();
        let alignment = self.alignment;
        self.before(op).alloc(ty, &dynamic, alignment)
    }

    /// Allocates the buffer of the op's one result, under that result's name.
    pub fn alloc_result(&mut self, op: Op, sizes: &[Extent]) -> Value {
        let result = self.module.result(op, 0);
        let buffer = self.alloc(op, self.module.type_of(result), sizes);
        let name = self.module.value_name(result);
        if name.is_some_and(|name| !self.module.str(name).starts_with(|c: char| c.is_ascii_digit())) {
            self.module.set_value_name(buffer, name);
        }
        buffer
    }

    /// Turns the op, whose operands are its dynamic sizes, into a `memref.alloc`.
    pub fn become_alloc(&mut self, op: Op) {
        self.module.rename_op(op, "memref.alloc");
        if self.alignment as i64 > self.module.int_attr(op, "alignment").unwrap_or(0) {
            self.module.set_int_attr(op, "alignment", self.alignment as i64);
        }
        self.module.set_segments(op, &[self.module.operands(op).len(), 0]);
        self.blanks.push(op);
    }

    /// Removes the op's result number `index`, whose users take `buffer` instead.
    pub fn drop_result(&mut self, op: Op, index: usize, buffer: Value) {
        self.module.replace_uses(self.module.result(op, index), buffer);
        self.module.remove_result(op, index);
    }

    /// Erases the op. The users of its result, if it has one, take `buffer` instead.
    pub fn replace(&mut self, op: Op, buffer: Value) {
        if let Some(&result) = self.module.results(op).first() {
            self.module.replace_uses(result, buffer);
        }
        self.module.erase(op);
    }
}

impl Module {
    /// The identity-layout memref type with the shape and elements of `like`.
    pub fn plain_buffer_type(&mut self, like: Type, space: Option<Attr>) -> Type {
        let (shape, element) = (self.shape(like).map(Shape::from_slice), self.element_type(like));
        self.memref_type(MemRef { shape, element, layout: Layout::Identity, space })
    }

    /// Gives a memref the type `ty`. Its users keep the old type, by the cast that is returned.
    pub fn retype_behind_cast(&mut self, buffer: Value, ty: Type) -> Option<Op> {
        let known = Some(self.type_of(buffer)).filter(|&known| known != ty && self.is_memref(buffer))?;
        let users = self.uses(buffer).to_vec();
        self.set_type(buffer, ty);
        let cast = self.at(self.point_after_def(buffer)).cast(buffer, known);
        users.into_iter().for_each(|at| self.set_operand(at, cast));
        self.defining_op(cast)
    }

    /// The type that a cast of a `buffer` to the shape of `like` has.
    pub fn with_shape_of(&mut self, buffer: Type, like: Type) -> Type {
        let Some(source) = self.memref(buffer).filter(|_| self.shape(buffer) != self.shape(like)).cloned() else {
            return buffer;
        };
        let plain = self.plain_buffer_type(like, source.space);
        if source.shape.is_some() { self.with_layout(plain, source.layout) } else { self.with_dynamic_layout(plain) }
    }

    pub fn with_dynamic_layout(&mut self, ty: Type) -> Type {
        let rank = self.shape(ty).map_or(0, <[i64]>::len);
        self.with_layout(ty, Layout::Strided(Strided::dynamic(rank)))
    }

    /// The shape of the op's first result; empty if that is unranked.
    pub(super) fn result_shape(&self, op: Op) -> Shape {
        Shape::from_slice(self.shape(self.type_of(self.result(op, 0))).unwrap_or_default())
    }
}
