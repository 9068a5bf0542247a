//! Statements on tensors, and the `linalg` ops that buffers share with them.

use super::types::{Shape, Ty, Var, list, typed};
use super::writer::Writer;

impl Writer {
    pub fn tensor_statement(&mut self) {
        let fallback = Ty::Tensor(self.shape());
        let tensor = self.pick_where(Ty::is_tensor, fallback);
        let ty = tensor.ty;
        match self.random.usize(..20) {
            0 | 1 => self.make(fallback),
            2..=4 => self.update_element(tensor),
            5..=7 => {
                let empty = self.empty_like(tensor);
                self.elementwise(empty, Some(tensor), false)
            }
            8 | 9 => {
                let accumulates = self.random.bool();
                self.elementwise(tensor, None, accumulates)
            }
            10 => self.fill(tensor),
            11 | 12 => self.extract_slice(tensor),
            13 | 14 => self.update_slice(tensor),
            15 | 16 => self.reshape(tensor),
            17 => {
                let (condition, other) = (self.condition(), self.pick(ty));
                self.define(ty, format!("arith.select {condition}, {tensor}, {other} : {ty}"))
            }
            18 if ty.is_line() => self.grow(tensor),
            19 if ty.is_line() => self.transfer(tensor),
            _ => self.define_like(tensor, format!("bufferization.alloc_tensor() copy({tensor}) : {ty}")),
        };
    }

    pub fn new_tensor(&mut self, shape: Shape) -> Var {
        let (ty, count) = (Ty::Tensor(shape), shape.sizes().iter().flatten().product::<usize>());
        let size = if shape == Shape::Any { self.size().to_string() } else { String::new() };
        match (self.random.usize(..8), shape) {
            (0, Shape::Four | Shape::Eight) => {
                let elements = list((0..count).map(|_| self.random.u8(..)));
                self.define(ty, format!("arith.constant dense<[{elements}]> : {ty}"))
            }
            (0, Shape::Point | Shape::Grid) => self.define(ty, format!("arith.constant dense<{count}> : {ty}")),
            (1, Shape::Point | Shape::Four) => {
                let elements = list(self.pick_all(&vec![Ty::Int; count]));
                self.define(ty, format!("tensor.from_elements {elements} : {ty}"))
            }
            (2, Shape::Four | Shape::Any) => {
                let (result, at) = (self.temporary(ty, format!("tensor.generate {size} {{")), self.name(Ty::Index));
                self.line(format!("^bb0({at}: index):"));
                let value = self.isolated(&[at], |writer| writer.hash());
                self.line(format!("  tensor.yield {value} : i32"));
                self.line(format!("}} : {ty}"));
                self.offer(result)
            }
            (choice, _) => {
                let empty = self.temporary(ty, format!("tensor.empty({size}) : {ty}"));
                if choice == 3 { self.fill(empty) } else { self.elementwise(empty, None, false) }
            }
        }
    }

    pub fn empty_like(&mut self, like: Var) -> Var {
        let size = if like.shape() == Shape::Any { self.dim(like, 0).to_string() } else { String::new() };
        Var { size_class: like.size_class, ..self.temporary(like.ty, format!("tensor.empty({size}) : {}", like.ty)) }
    }

    pub fn fill(&mut self, dest: Var) -> Var {
        let (value, ty) = (self.pick(Ty::Int), dest.ty);
        let op = format!("linalg.fill ins({value} : i32) outs({dest} : {ty})");
        if ty.is_tensor() {
            return self.define_like(dest, format!("{op} -> {ty}"));
        }
        self.line(op);
        dest
    }

    /// A `linalg.generic` over all of `dest`. Some read an input backwards, and some read another value in their body.
    pub fn elementwise(&mut self, dest: Var, input: Option<Var>, accumulates: bool) -> Var {
        let (shape, is_tensor) = (dest.shape(), dest.ty.is_tensor());
        let mut inputs = Vec::from_iter(input);
        for _ in 0..self.random.usize(..3 - inputs.len()) {
            inputs.extend(
                self.find(|var| var.ty.shape().is_some() && var.ty.is_tensor() == is_tensor && var.has_sizes_of(dest)),
            );
        }
        let mut maps = Vec::new();
        for &input in &inputs {
            let is_reversed = shape == Shape::Four && (is_tensor || input != dest) && self.one_in(4);
            maps.push(shape.map(is_reversed.then_some("3 - d0")));
        }
        maps.push(shape.map(None));
        let ins = if inputs.is_empty() { String::new() } else { format!(" ins({})", typed(&inputs)) };
        let (maps, iterators) = (list(maps), list(vec!["\"parallel\""; shape.rank()]));
        let op = format!(
            "linalg.generic {{indexing_maps = [{maps}], iterator_types = [{iterators}]}}{ins} outs({dest} : {}) {{",
            dest.ty
        );
        let (seed, result) = (self.pick(Ty::Int), Var { size_class: dest.size_class, ..self.name(dest.ty) });
        self.line(if is_tensor { format!("{result} = {op}") } else { op });
        let args = self.names(&vec![Ty::Int; inputs.len() + 1]);
        self.line(format!("^bb0({}):", super::types::declared(&args)));
        self.nested(&[], |writer| {
            let mut terms = args[..inputs.len() + usize::from(accumulates)].to_vec();
            for axis in (0..shape.rank()).filter(|_| inputs.is_empty()) {
                let at = writer.temporary(Ty::Index, format!("linalg.index {axis} : index"));
                terms.push(writer.temporary(Ty::Int, format!("arith.index_cast {at} : index to i32")));
            }
            if let Some(other) =
                writer.find(|var| var.ty.shape().is_some() && (is_tensor || var != dest)).filter(|_| writer.one_in(5))
            {
                let place = writer.place_in(other);
                terms.push(writer.element(other, &place));
            }
            let value = terms.into_iter().fold(seed, |sum, term| writer.mix(sum, term));
            writer.line(format!("linalg.yield {value} : i32"));
        });
        self.line(if is_tensor { format!("}} -> {}", dest.ty) } else { "}".into() });
        if is_tensor { self.offer(result) } else { dest }
    }

    /// The shape of a part of `whole`, and its offsets, sizes and strides.
    pub fn part_of(&mut self, whole: Var) -> (Shape, String) {
        match (whole.shape(), self.random.usize(..6)) {
            (Shape::Point, _) => (Shape::Point, "[] [] []".into()),
            (Shape::Grid, _) => (Shape::Four, format!("[{}, 0] [1, 4] [1, 1]", self.small(2))),
            (Shape::Eight, 0) => (Shape::Four, format!("[{}] [4] [2]", self.random.usize(..2))),
            (Shape::Eight, 1 | 2) => (Shape::Four, format!("[{}] [4] [1]", self.choose(&[0, 2, 4]))),
            (Shape::Eight, 3) => (Shape::Four, format!("[{}] [4] [1]", self.small(5))),
            (Shape::Eight, 5) => (Shape::Four, format!("[7] [4] [{}]", self.choose(&[-1, -2]))),
            (Shape::Four, 5) => (Shape::Four, "[3] [4] [-1]".into()),
            (Shape::Four, 0 | 1) => (Shape::Four, "[0] [4] [1]".into()),
            (_, 2) if whole.ty.is_tensor() => (Shape::Point, format!("[{}] [1] [1]", self.place_in(whole))),
            _ => {
                let size = self.dim(whole, 0);
                let offset = self.below(size);
                (Shape::Any, format!("[{offset}] [{}] [1]", self.arith("subi", size, offset)))
            }
        }
    }

    fn extract_slice(&mut self, whole: Var) -> Var {
        let (shape, slice) = self.part_of(whole);
        self.define(
            Ty::Tensor(shape),
            format!("tensor.extract_slice {whole}{slice} : {} to {}", whole.ty, Ty::Tensor(shape)),
        )
    }

    /// Inserts another value, or the same part after some work on it.
    fn update_slice(&mut self, whole: Var) -> Var {
        let (shape, slice) = self.part_of(whole);
        let ty = Ty::Tensor(shape);
        let part = if shape != Shape::Any && self.random.bool() {
            self.pick(ty)
        } else {
            let old = self.define(ty, format!("tensor.extract_slice {whole}{slice} : {} to {ty}", whole.ty));
            self.statements(0..=1);
            match self.find(|var| var.ty == ty && var.has_sizes_of(old)) {
                Some(new) if new != old => new,
                _ => self.elementwise(old, None, true),
            }
        };
        self.define_like(whole, format!("tensor.insert_slice {part} into {whole}{slice} : {ty} into {}", whole.ty))
    }

    fn reshape(&mut self, source: Var) -> Var {
        let (shape, op) = match (source.shape(), self.random.usize(..3)) {
            (Shape::Grid, _) => (Shape::Eight, format!("collapse_shape {source} [[0, 1]] : {} into", source.ty)),
            (Shape::Eight, 0 | 1) => {
                (Shape::Grid, format!("expand_shape {source} [[0, 1]] output_shape [2, 4] : {} into", source.ty))
            }
            (Shape::Any, _) => return self.narrow(source),
            (Shape::Point, _) => (Shape::Point, format!("cast {source} : {} to", source.ty)),
            _ => (Shape::Any, format!("cast {source} : {} to", source.ty)),
        };
        self.define(Ty::Tensor(shape), format!("tensor.{op} {}", Ty::Tensor(shape)))
    }

    /// A cast from a dynamic size to a static one, which holds only in its branch.
    pub fn narrow(&mut self, source: Var) -> Var {
        let shape = self.choose(&[Shape::Four, Shape::Eight]);
        let ty = match source.ty {
            Ty::Tensor(_) => Ty::Tensor(shape),
            Ty::Buffer(_) => Ty::Buffer(shape),
            _ => Ty::Strided(shape),
        };
        let (size, other) = (self.dim(source, 0), self.pick(ty));
        let wanted = self.dim(other, 0);
        let fits = self.temporary(Ty::Int, format!("arith.cmpi eq, {size}, {wanted} : index"));
        let (result, cast) = (self.define(ty, format!("scf.if {fits} -> {ty} {{")), self.name(ty));
        self.line(format!("  {cast} = {}.cast {source} : {} to {ty}", ty.dialect(), source.ty));
        self.line(format!("  scf.yield {cast} : {ty}"));
        self.line("} else {");
        self.line(format!("  scf.yield {other} : {ty}"));
        self.line("}");
        result
    }

    fn grow(&mut self, source: Var) -> Var {
        let ty = Ty::Tensor(Shape::Any);
        if self.random.bool() {
            let other = self.pick(Ty::Tensor(Shape::Four));
            let ty = if source.shape() == Shape::Four { Ty::Tensor(Shape::Eight) } else { ty };
            return self
                .define(ty, format!("tensor.concat dim(0) {source}, {other} : ({}, {}) -> {ty}", source.ty, other.ty));
        }
        let (low, value, at) = (self.small(2), self.pick(Ty::Int), self.name(Ty::Index));
        let result = self.define(ty, format!("tensor.pad {source} low[{low}] high[1] {{"));
        self.line(format!("^bb0({at}: index):"));
        self.line(format!("  tensor.yield {value} : i32"));
        self.line(format!("}} : {} to {ty}", source.ty));
        result
    }

    /// A vector write, which may be masked or overhang.
    fn transfer(&mut self, dest: Var) -> Var {
        let (source, padding) = (self.pick_where(Ty::is_line, dest.ty), self.pick(Ty::Int));
        let (from, to) = (
            self.place_in(source),
            if self.random.bool() { self.constant(0).to_string() } else { self.place_in(dest) },
        );
        let vector = self.temporary(
            Ty::Int,
            format!("vector.transfer_read {source}[{from}], {padding} : {}, vector<4xi32>", source.ty),
        );
        let lanes = self.small(5);
        let mask =
            self.random.bool().then(|| self.temporary(Ty::Int, format!("vector.create_mask {lanes} : vector<4xi1>")));
        let mask = mask.map(|mask| format!(", {mask}")).unwrap_or_default();
        self.define_like(
            dest,
            format!("vector.transfer_write {vector}, {dest}[{to}]{mask} : vector<4xi32>, {}", dest.ty),
        )
    }
}
