//! Statements on memrefs, and those that cross between tensors and memrefs.

use super::types::{Shape, Ty, Var, list};
use super::writer::Writer;

pub(super) const GLOBALS: &str = "\
memref.global \"private\" @state : memref<4xi32> = dense<[3, 1, 4, 1]>
memref.global \"private\" @tensor_state : memref<4xi32> = dense<[5, 9, 2, 6]>
memref.global \"private\" constant @table : memref<8xi32> = dense<[2, 7, 1, 8, 2, 8, 1, 8]>
";

impl Writer {
    pub fn buffer_statement(&mut self) {
        let shape = self.line_shape();
        let buffer = self.pick_where(Ty::is_memref, Ty::Buffer(shape));
        let ty = buffer.ty;
        match self.random.usize(..18) {
            0 | 1 => _ = self.new_buffer(shape),
            2..=4 => _ = self.update_element(buffer),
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
            11 | 12 => {
                let (shape, slice) = self.part_of(buffer);
                let view = self.subview(buffer, shape, &slice);
                self.offer(view);
            }
            13 => self.cast(buffer),
            14 => {
                let (condition, other) = (self.condition(), self.pick(ty));
                self.define(ty, format!("arith.select {condition}, {buffer}, {other} : {ty}"));
            }
            15 | 16 if self.scope.may_write_globals => {
                self.define(Ty::Buffer(Shape::Four), "memref.get_global @state : memref<4xi32>");
            }
            15 => {
                let table = self.table();
                self.copy_of(table);
            }
            _ => _ = self.fill(buffer),
        }
    }

    /// A tensor never sees a buffer that is written afterwards, and a buffer of a tensor is only read.
    pub fn crossing_statement(&mut self) {
        let shape = self.line_shape();
        let (tensor_type, buffer_type) = (Ty::Tensor(shape), Ty::Buffer(shape));
        match self.random.usize(..4) {
            3 => _ = self.borrowed_tensor(shape),
            0 => {
                let (buffer, access) = (self.unshared_buffer(shape), self.choose(&["restrict", "restrict writable"]));
                let tensor = self.as_tensor(buffer, access);
                self.offer(tensor);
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
                self.materialize(tensor, buffer);
                self.adopt(buffer);
            }
        }
    }

    fn table(&mut self) -> Var {
        self.temporary(Ty::Buffer(Shape::Eight), "memref.get_global @table : memref<8xi32>")
    }

    fn as_tensor(&mut self, buffer: Var, access: &str) -> Var {
        let ty = Ty::Tensor(buffer.shape());
        self.temporary(ty, format!("bufferization.to_tensor {buffer} {access} : {} to {ty}", buffer.ty))
    }

    /// A tensor that lies in a constant global or on the stack.
    pub fn borrowed_tensor(&mut self, shape: Shape) -> Var {
        let tensor = if shape == Shape::Eight && self.random.bool() {
            let table = self.table();
            self.as_tensor(table, "restrict")
        } else {
            let (ty, size) = (Ty::Buffer(shape), (shape == Shape::Any).then(|| self.size()));
            let stack = self.temporary(ty, format!("memref.alloca({}) : {ty}", list(size)));
            self.elementwise(stack, None, false);
            self.as_tensor(stack, "restrict writable")
        };
        self.offer(tensor)
    }

    /// Updates a global by way of a tensor, which only a return may use: the global must have no other.
    pub fn next_state(&mut self) -> Var {
        let global = self.temporary(Ty::Buffer(Shape::Four), "memref.get_global @tensor_state : memref<4xi32>");
        let (old, visible) = (self.as_tensor(global, "restrict writable"), self.scope.vars.clone());
        let new = self.elementwise(old, None, true);
        self.materialize(new, global);
        self.scope.vars = visible;
        new
    }

    fn materialize(&mut self, tensor: Var, buffer: Var) {
        let types = list([tensor.ty, buffer.ty]);
        self.line(format!("bufferization.materialize_in_destination {tensor} in writable {buffer} : ({types}) -> ()"));
    }

    /// A new buffer on some paths, and a constant on the others.
    pub fn table_or_new(&mut self) -> Var {
        let (condition, table) = (self.condition(), self.table());
        let ty = table.ty;
        let either = self.temporary(ty, format!("scf.if {condition} -> {ty} {{"));
        self.nested(&[], |writer| {
            let fresh = writer.unshared_buffer(Shape::Eight);
            writer.line(format!("scf.yield {fresh} : {ty}"));
        });
        self.line(format!("}} else {{ scf.yield {table} : {ty} }}"));
        either
    }

    /// Some buffers are aligned, and the program relies on it.
    pub fn allocate(&mut self, shape: Shape, size: Option<Var>) -> Var {
        let (ty, size) = (Ty::Buffer(shape), list(size));
        if !self.one_in(6) {
            return self.temporary(ty, format!("memref.alloc({size}) : {ty}"));
        }
        let bytes = self.choose(&[32, 64, 128]);
        let buffer = self.temporary(ty, format!("memref.alloc({size}) {{alignment = {bytes}}} : {ty}"));
        self.line(format!("memref.assume_alignment {buffer}, {bytes} : {ty}"));
        buffer
    }

    /// A new buffer, written, that later statements do not pick and that nothing frees.
    pub fn unshared_buffer(&mut self, shape: Shape) -> Var {
        let size = (shape == Shape::Any).then(|| self.size());
        let buffer = self.allocate(shape, size);
        if self.one_in(4) { self.fill(buffer) } else { self.elementwise(buffer, None, false) }
    }

    pub fn new_buffer(&mut self, shape: Shape) -> Var {
        let buffer = self.unshared_buffer(shape);
        self.adopt(buffer)
    }

    pub fn allocate_like(&mut self, like: Var) -> Var {
        let size = (like.shape() == Shape::Any).then(|| self.dim(like, 0));
        Var { size_class: like.size_class, ..self.allocate(like.shape(), size) }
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

    pub fn copy_of(&mut self, source: Var) -> Var {
        let fresh = self.allocate_like(source);
        self.copy(source, fresh);
        self.adopt(fresh)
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

    /// The part of `whole` at `slice`, which later statements do not pick.
    pub fn subview(&mut self, whole: Var, shape: Shape, slice: &str) -> Var {
        let numbers: Vec<&str> = slice.split(['[', ']']).collect();
        let is_known = |number: &str| matches!(whole.ty, Ty::Buffer(_)) && !number.starts_with('%');
        let [stride, offset] = [numbers[5], numbers[1]].map(|number| if is_known(number) { number } else { "?" });
        let (exact, ty) = (format!("memref<{shape}, strided<[{stride}], offset: {offset}>>"), Ty::Strided(shape));
        let view = self.temporary(ty, format!("memref.subview {whole}{slice} : {} to {exact}", whole.ty));
        if [stride, offset] == ["?"; 2] {
            view
        } else {
            self.temporary(ty, format!("memref.cast {view} : {exact} to {ty}"))
        }
    }
}
