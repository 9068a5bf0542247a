//! Statements that each program has few of: named ops, other element types and other kinds of storage.

use super::types::{Shape, Ty, Var};
use super::writer::Writer;

impl Writer {
    pub fn rare_statement(&mut self) {
        let shaped = self.shaped();
        if shaped.ty.is_tensor() { _ = self.rare_tensor(shaped) } else { self.rare_buffer(shaped) }
    }

    fn rare_tensor(&mut self, tensor: Var) -> Var {
        let (ty, other) = (tensor.ty, self.alike(tensor));
        let dest = if self.random.bool() { self.empty_like(tensor) } else { self.alike(tensor) };
        match (self.random.usize(..8), tensor.shape()) {
            (0, _) => self.define_like(tensor, format!("arith.addi {tensor}, {other} : {ty}")),
            (1, _) => self.define_like(tensor, format!("linalg.copy ins({tensor} : {ty}) outs({dest} : {ty}) -> {ty}")),
            (2, _) => {
                let wide = ty.to_string().replace("i32", self.choose(&["i64", "i16"]));
                let (there, back) = if wide.contains("i64") { ("extui", "trunci") } else { ("trunci", "extui") };
                let between = self.temporary(ty, format!("arith.{there} {tensor} : {ty} to {wide}"));
                self.statements(0..=1);
                self.define_like(tensor, format!("arith.{back} {between} : {wide} to {ty}"))
            }
            (3 | 4, Shape::Four) => {
                let grid = self.pick(Ty::Tensor(Shape::Grid));
                let op = format!("linalg.broadcast ins({tensor} : {ty}) outs({grid} : {}) dimensions = [0]", grid.ty);
                self.define(grid.ty, op)
            }
            (3 | 4, Shape::Grid) => {
                let line = self.pick(Ty::Tensor(Shape::Four));
                let operands = format!("ins({tensor} : {ty}) outs({line} : {})", line.ty);
                self.define(line.ty, format!("linalg.reduce {{ arith.addi }} {operands} dimensions = [0]"))
            }
            (3..=5, _) if ty.is_line() => {
                let sum = self.pick(Ty::Tensor(Shape::Point));
                let op = format!("linalg.dot ins({tensor}, {other} : {ty}, {ty}) outs({sum} : {0}) -> {0}", sum.ty);
                self.define(sum.ty, op)
            }
            (6, shape) if shape != Shape::Any => {
                let value = self.pick(Ty::Int);
                self.define(ty, format!("tensor.splat {value} : {ty}"))
            }
            _ => self.define_like(
                tensor,
                format!("linalg.sub ins({tensor}, {other} : {ty}, {ty}) outs({dest} : {ty}) -> {ty}"),
            ),
        }
    }

    fn alike(&mut self, like: Var) -> Var {
        self.find(|var| var.ty == like.ty && var.has_sizes_of(like)).unwrap_or(like)
    }

    fn rare_buffer(&mut self, buffer: Var) {
        let (ty, four, eight) = (buffer.ty, Ty::Buffer(Shape::Four), Ty::Buffer(Shape::Eight));
        match self.random.usize(..7) {
            0 if matches!(ty, Ty::Buffer(_)) => {
                let clone = self.temporary(ty, format!("bufferization.clone {buffer} : {ty} to {ty}"));
                self.adopt(Var { size_class: buffer.size_class, ..clone });
            }
            1 => {
                let source = self.pick(four);
                let stack = self.temporary(four, format!("memref.alloca() : {four}"));
                self.copy(source, stack);
                self.statements(0..=1);
                let target = self.pick(four);
                self.elementwise(target, Some(stack), true);
            }
            2 => {
                let large = self.unshared_buffer(Shape::Eight);
                let small = self.temporary(four, format!("memref.realloc {large} : {eight} to {four}"));
                self.adopt(small);
            }
            3 => {
                let (line, grid) = (self.pick(eight), Ty::Buffer(Shape::Grid));
                let rows = self.temporary(
                    grid,
                    format!("memref.expand_shape {line} [[0, 1]] output_shape [2, 4] : {eight} into {grid}"),
                );
                self.define(eight, format!("memref.collapse_shape {rows} [[0, 1]] : {grid} into {eight}"));
            }
            4 if !self.style.frees && self.one_in(3) => {
                let holder = format!("memref<{ty}>");
                let cell = self.temporary(ty, format!("memref.alloca() : {holder}"));
                self.line(format!("memref.store {buffer}, {cell}[] : {holder}"));
                self.statements(0..=2);
                self.define_like(buffer, format!("memref.load {cell}[] : {holder}"));
            }
            5 if self.style.frees => self.sometimes_owned(four),
            _ => {
                let fresh = self.allocate_like(buffer);
                self.line(format!("linalg.copy ins({buffer} : {ty}) outs({fresh} : {})", fresh.ty));
                self.adopt(fresh);
            }
        }
    }

    /// A buffer that is freed under the condition that made it.
    fn sometimes_owned(&mut self, ty: Ty) {
        let (condition, borrowed) = (self.condition(), self.pick(ty));
        let either = self.temporary(ty, format!("scf.if {condition} -> {ty} {{"));
        self.nested(&[], |writer| {
            let fresh = writer.allocate_like(borrowed);
            writer.elementwise(fresh, Some(borrowed), false);
            writer.line(format!("scf.yield {fresh} : {ty}"));
        });
        self.line(format!("}} else {{ scf.yield {borrowed} : {ty} }}"));
        self.elementwise(either, None, true);
        self.observe(either);
        self.line(format!("scf.if {condition} {{ memref.dealloc {either} : {ty} }}"));
    }
}
