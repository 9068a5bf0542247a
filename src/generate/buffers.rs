//! Statements on memrefs, and those that cross between tensors and memrefs.

use super::types::{Shape, Ty, Var};
use super::writer::Writer;

pub(super) const GLOBALS: &str = "\
memref.global \"private\" @state : memref<4xi32> = dense<[3, 1, 4, 1]>
memref.global \"private\" constant @table : memref<8xi32> = dense<[2, 7, 1, 8, 2, 8, 1, 8]>
";

impl Writer {
    pub fn buffer_statement(&mut self) {
        let shape = self.line_shape();
        let buffer = self.pick_where(Ty::is_memref, Ty::Buffer(shape));
        let ty = buffer.ty;
        match self.random.usize(..18) {
            0 | 1 => _ = self.new_buffer(shape),
            2..=4 => {
                let (value, place) = (self.pick(Ty::Int), self.place_in(buffer));
                self.line(format!("memref.store {value}, {buffer}[{place}] : {ty}"));
            }
            5 => {
                let accumulates = self.random.bool();
                self.elementwise(buffer, None, accumulates);
            }
            6 | 7 => {
                let fresh = self.allocate_like(buffer);
                if self.random.bool() {
                    self.copy(buffer, fresh)
                } else {
                    _ = self.elementwise(fresh, Some(buffer), false)
                }
                self.adopt(fresh);
            }
            8 => {
                let source = self.find(|var| var.ty.is_memref() && var != buffer && var.has_sizes_of(buffer));
                source.into_iter().for_each(|source| self.copy(source, buffer));
            }
            9 | 10 => {
                let (staged, input) = (self.allocate_like(buffer), self.random.bool().then_some(buffer));
                self.elementwise(staged, input, false);
                self.statements(0..=1);
                self.copy(staged, buffer);
                self.adopt(staged);
            }
            11 | 12 => self.subview(buffer),
            13 => self.cast(buffer),
            14 => {
                let (condition, other) = (self.condition(), self.pick(ty));
                self.define(ty, format!("arith.select {condition}, {buffer}, {other} : {ty}"));
            }
            15 | 16 if self.scope.may_write_globals => {
                self.define(Ty::Buffer(Shape::Four), "memref.get_global @state : memref<4xi32>");
            }
            15 => {
                let ty = Ty::Buffer(Shape::Eight);
                let table = self.temporary(ty, format!("memref.get_global @table : {ty}"));
                let fresh = self.allocate_like(table);
                self.copy(table, fresh);
                self.adopt(fresh);
            }
            _ => _ = self.fill(buffer),
        }
    }

    /// A tensor never sees a buffer that is written afterwards, and a buffer of a tensor is only read.
    pub fn crossing_statement(&mut self) {
        let shape = self.line_shape();
        let (tensor_type, buffer_type) = (Ty::Tensor(shape), Ty::Buffer(shape));
        match self.random.usize(..3) {
            0 => {
                let (buffer, access) = (self.unshared_buffer(shape), self.choose(&["restrict", "restrict writable"]));
                self.define(
                    tensor_type,
                    format!("bufferization.to_tensor {buffer} {access} : {buffer_type} to {tensor_type}"),
                );
            }
            1 => {
                let (tensor, ty) = (self.pick(tensor_type), self.choose(&[buffer_type, Ty::Strided(shape)]));
                let buffer =
                    self.temporary(ty, format!("bufferization.to_buffer {tensor} read_only : {tensor_type} to {ty}"));
                self.observe(buffer);
            }
            _ => {
                let tensor = self.pick(tensor_type);
                let buffer = self.allocate_like(tensor);
                self.line(format!(
                    "bufferization.materialize_in_destination {tensor} in writable {buffer} : ({tensor_type}, {buffer_type}) -> ()"
                ));
                self.adopt(buffer);
            }
        }
    }

    /// A new buffer, written, that later statements do not pick and that nothing frees.
    pub fn unshared_buffer(&mut self, shape: Shape) -> Var {
        let size = if shape == Shape::Any { self.size().to_string() } else { String::new() };
        let buffer = self.temporary(Ty::Buffer(shape), format!("memref.alloc({size}) : {}", Ty::Buffer(shape)));
        if self.one_in(4) { self.fill(buffer) } else { self.elementwise(buffer, None, false) }
    }

    pub fn new_buffer(&mut self, shape: Shape) -> Var {
        let buffer = self.unshared_buffer(shape);
        self.adopt(buffer)
    }

    pub fn allocate_like(&mut self, like: Var) -> Var {
        let size = if like.shape() == Shape::Any { self.dim(like, 0).to_string() } else { String::new() };
        let ty = Ty::Buffer(like.shape());
        Var { size_class: like.size_class, ..self.temporary(ty, format!("memref.alloc({size}) : {ty}")) }
    }

    /// Offers a buffer that this scope owns.
    pub fn adopt(&mut self, buffer: Var) -> Var {
        self.scope.owned.extend(self.style.frees.then_some(buffer));
        self.offer(buffer)
    }

    pub fn free_owned(&mut self) {
        for buffer in std::mem::take(&mut self.scope.owned) {
            self.line(format!("memref.dealloc {buffer} : {}", buffer.ty));
        }
    }

    pub fn copy(&mut self, source: Var, target: Var) {
        self.line(format!("memref.copy {source}, {target} : {} to {}", source.ty, target.ty));
    }

    fn cast(&mut self, source: Var) {
        let ty = match (source.ty, self.random.bool()) {
            (Ty::Buffer(shape), true) => Ty::Strided(shape),
            (Ty::Buffer(Shape::Any) | Ty::Strided(Shape::Any), _) => {
                self.narrow(source);
                return;
            }
            (Ty::Buffer(_), false) => Ty::Buffer(Shape::Any),
            _ => Ty::Strided(Shape::Any),
        };
        self.define(ty, format!("memref.cast {source} : {} to {ty}", source.ty));
    }

    fn subview(&mut self, whole: Var) {
        let (shape, slice) = self.part_of(whole);
        let numbers: Vec<&str> = slice.split(['[', ']']).collect();
        let (stride, offset) = match whole.ty {
            Ty::Buffer(_) => (numbers[5], if numbers[1].starts_with('%') { "?" } else { numbers[1] }),
            _ => ("?", "?"),
        };
        let (exact, ty) = (format!("memref<{shape}, strided<[{stride}], offset: {offset}>>"), Ty::Strided(shape));
        let view = self.temporary(ty, format!("memref.subview {whole}{slice} : {} to {exact}", whole.ty));
        if stride == "?" {
            self.offer(view)
        } else {
            self.define(ty, format!("memref.cast {view} : {exact} to {ty}"))
        };
    }
}
