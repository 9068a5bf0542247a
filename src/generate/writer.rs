//! The text so far, the values in scope, and the scalar code that every statement needs.

use fastrand::Rng;

use super::types::{LINES, Shape, Ty, Var, list};
use crate::ir::OrderedSet;

/// What sort of program is being written.
#[derive(Clone, Default)]
pub(super) struct Style {
    pub has_tensors: bool,
    pub has_memrefs: bool,
    /// It frees its own buffers, so they never leave the scope that made them.
    pub frees: bool,
    pub is_recursive: bool,
    /// It calls some functions through their addresses.
    pub takes_addresses: bool,
    /// It calls external functions, and starts work that it waits for later.
    pub has_unseen_effects: bool,
    /// Some of its dynamic sizes are zero.
    pub has_empty_values: bool,
    /// The shapes that it mostly uses.
    pub shapes: Vec<Shape>,
}

#[derive(Clone, Default)]
pub(super) struct Signature {
    /// In a recursive program, the first is the fuel.
    pub params: Vec<Ty>,
    pub results: Vec<Ty>,
    pub is_public: bool,
    pub may_write_globals: bool,
    pub is_kernel: bool,
    pub last_param: Option<Duty>,
}

/// What a function does with its last parameter, and what callers therefore must allow for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Duty {
    Frees,
    SometimesFrees,
    Reallocates,
    /// A tensor is materialized in it.
    Fills,
}

#[derive(Clone, Default)]
pub(super) struct Scope {
    pub vars: Vec<Var>,
    /// A hash of all that was observed. Every region and function hands it out.
    pub hash: Option<Var>,
    /// Indices that are above zero here, and may be zero outside.
    pub positive: Vec<Var>,
    /// Buffers to free at the end of the scope.
    pub owned: Vec<Var>,
    pub may_write_globals: bool,
    pub may_branch: bool,
    pub depth: usize,
}

#[derive(Default)]
pub(super) struct Writer {
    pub random: Rng,
    pub style: Style,
    pub signatures: Vec<Signature>,
    /// The function that is being written, and the value that limits its recursion.
    pub function: usize,
    pub fuel: Option<Var>,
    pub scope: Scope,
    /// The signatures of the external functions.
    pub externals: OrderedSet<String>,
    pub text: String,
    pub next_number: usize,
}

impl Writer {
    pub fn one_in(&mut self, count: usize) -> bool {
        self.random.usize(..count) == 0
    }

    pub fn choose<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.random.usize(..items.len())]
    }

    pub fn line(&mut self, text: impl AsRef<str>) {
        self.text.extend([&"  ".repeat(self.scope.depth), text.as_ref(), "\n"]);
    }

    /// A new name, which is not in scope yet.
    pub fn name(&mut self, ty: Ty) -> Var {
        self.next_number += 1;
        Var { number: self.next_number, ty, size_class: self.next_number }
    }

    pub fn names(&mut self, types: &[Ty]) -> Vec<Var> {
        types.iter().map(|&ty| self.name(ty)).collect()
    }

    /// Writes an op whose result later statements do not pick.
    pub fn temporary(&mut self, ty: Ty, op: impl AsRef<str>) -> Var {
        let var = self.name(ty);
        self.line(format!("{var} = {}", op.as_ref()));
        var
    }

    pub fn offer(&mut self, var: Var) -> Var {
        self.scope.vars.push(var);
        var
    }

    pub fn define(&mut self, ty: Ty, op: impl AsRef<str>) -> Var {
        let var = self.temporary(ty, op);
        self.offer(var)
    }

    /// An op whose result has the type and the sizes of `like`.
    pub fn define_like(&mut self, like: Var, op: impl AsRef<str>) -> Var {
        let var = self.temporary(like.ty, op);
        self.offer(Var { size_class: like.size_class, ..var })
    }

    /// A value in scope, more often a recent one.
    pub fn find(&mut self, fits: impl Fn(Var) -> bool) -> Option<Var> {
        let found: Vec<Var> = self.scope.vars.iter().copied().filter(|&var| fits(var)).collect();
        let first = if self.random.bool() { found.len().saturating_sub(2) } else { 0 };
        self.random.choice(&found[first..]).copied()
    }

    /// A value of this type, made if there is none.
    pub fn pick(&mut self, ty: Ty) -> Var {
        self.find(|var| var.ty == ty).unwrap_or_else(|| self.make(ty))
    }

    pub fn pick_all(&mut self, types: &[Ty]) -> Vec<Var> {
        types.iter().map(|&ty| self.pick(ty)).collect()
    }

    pub fn make(&mut self, ty: Ty) -> Var {
        match ty {
            Ty::Int => {
                let value = self.random.i32(1..100);
                self.define(ty, format!("arith.constant {value} : i32"))
            }
            Ty::Index => {
                let int = self.pick(Ty::Int);
                self.define(ty, format!("arith.index_castui {int} : i32 to index"))
            }
            Ty::Tensor(shape) => self.new_tensor(shape),
            Ty::Buffer(shape) => self.new_buffer(shape),
            Ty::Strided(shape) => {
                let buffer = self.pick(Ty::Buffer(shape));
                self.define(ty, format!("memref.cast {buffer} : {} to {ty}", buffer.ty))
            }
        }
    }

    pub fn shape(&mut self) -> Shape {
        self.style.shapes[self.random.usize(..self.style.shapes.len())]
    }

    pub fn line_shape(&mut self) -> Shape {
        Some(self.shape()).filter(|shape| shape.rank() == 1).unwrap_or_else(|| self.choose(&LINES))
    }

    pub fn shaped_type(&mut self) -> Ty {
        if self.style.has_tensors && (!self.style.has_memrefs || self.random.bool()) {
            Ty::Tensor(self.shape())
        } else if self.one_in(3) {
            Ty::Strided(self.line_shape())
        } else {
            Ty::Buffer(self.line_shape())
        }
    }

    /// A tensor or memref in scope for which `fits` holds, or else a new one of type `fallback`.
    pub fn pick_where(&mut self, fits: impl Fn(Ty) -> bool, fallback: Ty) -> Var {
        self.find(|var| var.ty.shape().is_some() && fits(var.ty)).unwrap_or_else(|| self.make(fallback))
    }

    pub fn shaped(&mut self) -> Var {
        let fallback = self.shaped_type();
        self.pick_where(|_| true, fallback)
    }

    pub fn constant(&mut self, value: usize) -> Var {
        self.temporary(Ty::Index, format!("arith.constant {value} : index"))
    }

    pub fn arith(&mut self, name: &str, x: Var, y: Var) -> Var {
        self.temporary(x.ty, format!("arith.{name} {x}, {y} : {}", x.ty))
    }

    pub fn below(&mut self, limit: Var) -> Var {
        let any = if self.one_in(3) { self.make(Ty::Index) } else { self.pick(Ty::Index) };
        self.arith("remui", any, limit)
    }

    /// An index under `limit`, which is a constant half of the time.
    pub fn small(&mut self, limit: usize) -> Var {
        let (is_constant, value) = (self.random.bool(), self.random.usize(..limit));
        let number = self.constant(if is_constant { value } else { limit });
        if is_constant { number } else { self.below(number) }
    }

    /// A size, which is seldom zero. Some are valid only under the guard of this scope.
    pub fn size(&mut self) -> Var {
        let (one, positive) = (self.constant(1), self.random.choice(&self.scope.positive).copied());
        match (self.random.usize(..5), positive, self.find(|var| var.ty.shape() == Some(Shape::Any))) {
            (0, Some(positive), _) => self.quotient(positive),
            (1, Some(positive), _) => {
                let twice = self.arith("addi", positive, positive);
                self.arith("subi", twice, one)
            }
            (2 | 3, _, Some(other)) => self.dim(other, 0),
            (4, ..) if self.style.has_empty_values => self.small(2),
            _ => {
                let small = self.small(6);
                self.arith("addi", small, one)
            }
        }
    }

    /// A size that traps if `divisor` is zero.
    pub fn quotient(&mut self, divisor: Var) -> Var {
        let (six, map) = (self.constant(6), "affine_map<()[s0, s1] -> (s0 ceildiv s1)>");
        if self.random.bool() {
            return self.arith("divui", six, divisor);
        }
        self.temporary(Ty::Index, format!("affine.apply {map}()[{six}, {divisor}]"))
    }

    pub fn dim(&mut self, shaped: Var, axis: usize) -> Var {
        match shaped.shape().sizes()[axis] {
            Some(size) => self.constant(size),
            None => {
                let axis = self.constant(axis);
                self.temporary(Ty::Index, format!("{}.dim {shaped}, {axis} : {}", shaped.ty.dialect(), shaped.ty))
            }
        }
    }

    /// The subscripts of some element.
    pub fn place_in(&mut self, shaped: Var) -> String {
        let subscript = |(axis, size): (usize, &Option<usize>)| match *size {
            Some(size) => self.small(size),
            None => {
                let size = self.dim(shaped, axis);
                self.below(size)
            }
        };
        list(shaped.shape().sizes().iter().enumerate().map(subscript))
    }

    pub fn element(&mut self, shaped: Var, place: &str) -> Var {
        let read = if shaped.ty.is_tensor() { "tensor.extract" } else { "memref.load" };
        self.temporary(Ty::Int, format!("{read} {shaped}[{place}] : {}", shaped.ty))
    }

    pub fn update_element(&mut self, shaped: Var) -> Var {
        let (ty, value, place) = (shaped.ty, self.pick(Ty::Int), self.place_in(shaped));
        if ty.is_tensor() {
            return self.define_like(shaped, format!("tensor.insert {value} into {shaped}[{place}] : {ty}"));
        }
        self.line(format!("memref.store {value}, {shaped}[{place}] : {ty}"));
        shaped
    }

    pub fn condition(&mut self) -> String {
        let (any, zero) = (self.small(2), self.constant(0));
        self.temporary(Ty::Int, format!("arith.cmpi eq, {any}, {zero} : index")).to_string()
    }

    /// A number that depends on both, and on their order.
    pub fn mix(&mut self, x: Var, y: Var) -> Var {
        let factor = self.temporary(Ty::Int, "arith.constant 31 : i32");
        let scaled = self.arith("muli", x, factor);
        self.arith("addi", scaled, y)
    }

    pub fn hash(&mut self) -> Var {
        self.scope.hash.unwrap_or_else(|| self.pick(Ty::Int))
    }

    pub fn absorb(&mut self, int: Var) {
        let mixed = self.scope.hash.map_or(int, |hash| self.mix(hash, int));
        self.scope.hash = Some(self.offer(mixed));
    }

    /// Writes `body` in a scope of its own, one level deeper.
    pub fn nested<T>(&mut self, args: &[Var], body: impl FnOnce(&mut Writer) -> T) -> T {
        let inner = Scope { owned: Vec::new(), may_branch: false, depth: self.scope.depth + 1, ..self.scope.clone() };
        let outer = std::mem::replace(&mut self.scope, inner);
        self.scope.vars.extend(args);
        let result = body(self);
        self.scope = outer;
        result
    }

    /// Makes the program's result depend on every element.
    pub fn observe(&mut self, shaped: Var) {
        let hash = self.hash();
        let hash = self.fold(shaped, &mut Vec::new(), hash);
        self.scope.hash = Some(self.offer(hash));
    }

    fn fold(&mut self, shaped: Var, place: &mut Vec<Var>, hash: Var) -> Var {
        if place.len() == shaped.shape().rank() {
            let element = self.element(shaped, &list(&*place));
            return self.mix(hash, element);
        }
        let (zero, size, one) = (self.constant(0), self.dim(shaped, place.len()), self.constant(1));
        let (at, carried) = (self.name(Ty::Index), self.name(Ty::Int));
        let result = self.temporary(
            Ty::Int,
            format!("scf.for {at} = {zero} to {size} step {one} iter_args({carried} = {hash}) -> i32 {{"),
        );
        place.push(at);
        self.nested(&[], |writer| {
            let next = writer.fold(shaped, place, carried);
            writer.line(format!("scf.yield {next} : i32"));
        });
        self.line("}");
        result
    }
}
