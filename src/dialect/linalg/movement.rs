//! Ops that only move data, and the indexing of the ops that read what they wrote.

use crate::dialect::{Role, Structured};
use crate::ir::{AffineExpr, AffineMap, AttrKind, Builder, Layout, MemRef, Module, Op, Point, Strided, Type, Value};

/// What a fill, broadcast or transpose does, however it is spelled.
#[derive(Clone, Debug)]
pub(crate) struct Movement {
    /// A ranked memref, or a scalar.
    pub source: Value,
    pub target: Value,
    /// From the indices of an element of the target to those in the source. Each result is a dimension or a constant.
    pub map: AffineMap,
}

impl Movement {
    /// Whether it only puts the axes in another order.
    pub fn is_transpose(&self) -> bool {
        self.map.is_permutation() && self.map != AffineMap::identity(self.map.results.len())
    }

    /// Whether every element gets the same value.
    pub fn is_splat(&self) -> bool {
        self.map.results.iter().all(|index| matches!(index, AffineExpr::Constant(_)))
    }

    /// The map by which a reader finds in the source what it finds in the target by `read`.
    pub fn through(&self, read: &AffineMap) -> AffineMap {
        let index = |index: &AffineExpr| match index {
            &AffineExpr::Dim(axis) => read.results[axis as usize].clone(),
            other => other.clone(),
        };
        AffineMap { dims: read.dims, symbols: read.symbols, results: self.map.results.iter().map(index).collect() }
    }

    /// For a transpose, the axis of the source that each axis of the target is.
    fn source_axes(&self) -> impl Iterator<Item = usize> + '_ {
        (0..self.map.dims).filter_map(|axis| position_of(&self.map, axis))
    }
}

fn position_of(map: &AffineMap, dim: u32) -> Option<usize> {
    map.results.iter().position(|index| *index == AffineExpr::Dim(dim))
}

impl Module {
    /// None for a plain copy, which is `as_copy`'s.
    pub fn as_movement(&self, op: Op) -> Option<Movement> {
        let Role::Structured(kind) = self.role(op) else { return None };
        let target: Value = *self.operands(op).last()?;
        let dims: u32 = self.memref_of(target)?.shape.as_ref()?.len() as u32;
        let (source, results): (Value, Vec<AffineExpr>) = match kind {
            Structured::Generic | Structured::Map => self.moved_by_body(op, dims)?,
            Structured::Overwrite => (self.operand(op, 0), self.moved_by_name(op, dims)?),
            Structured::Elementwise | Structured::Copy | Structured::Accumulate => return None,
        };
        let (ty, element) = (self.type_of(source), self.element_type(self.type_of(target)));
        let is_alike: bool = match self.memref(ty) {
            Some(memref) => memref.element == element,
            None => ty == element && self.shape(ty).is_none(),
        };
        (is_alike && !self.holds_memrefs(target) && self.as_copy(op).is_none()).then_some(Movement {
            source,
            target,
            map: AffineMap { dims, symbols: 0, results },
        })
    }

    fn moved_by_name(&self, op: Op, dims: u32) -> Option<Vec<AffineExpr>> {
        match self.op_name(op) {
            "linalg.transpose" => {
                let permutation: &[i64] = self.ints_attr(op, "permutation");
                let place = |axis: u32| permutation.iter().position(|&from| from == i64::from(axis));
                (0..dims).map(|axis| Some(AffineExpr::Dim(place(axis)? as u32))).collect()
            }
            "linalg.broadcast" => {
                let added: &[i64] = self.ints_attr(op, "dimensions");
                Some((0..dims).filter(|&axis| !added.contains(&axis.into())).map(AffineExpr::Dim).collect())
            }
            _ => self.is_fill(op).then(Vec::new),
        }
    }

    fn moved_by_body(&self, op: Op, dims: u32) -> Option<(Value, Vec<AffineExpr>)> {
        let body = self.entry_block(op, 0)?;
        let (exit, output) = (self.last_op(body)?, self.operands(op).len() - 1);
        let &[yielded] = self.operands(exit) else { return None };
        if !self.ops_in(body).all(|inner| inner == exit || self.role(inner) == Role::Constant) {
            return None;
        }
        let identity: AffineMap = AffineMap::identity(dims as usize);
        let written: &AffineMap = Some(self.indexing_map(op, output).unwrap_or(&identity))
            .filter(|map| map.is_permutation() && self.attr(op, "library_call").is_none())?;
        let Some(input) = self.args(body).iter().position(|&arg| arg == yielded) else {
            return Some((yielded, Vec::new()));
        };
        let index = |index: &AffineExpr| match *index {
            AffineExpr::Dim(dim) => Some(AffineExpr::Dim(position_of(written, dim)? as u32)),
            AffineExpr::Constant(number) => Some(AffineExpr::Constant(number)),
            AffineExpr::Symbol(_) | AffineExpr::Binary(..) => None,
        };
        let read: &AffineMap = self.indexing_map(op, input).unwrap_or(&identity);
        let results: Vec<AffineExpr> = read.results.iter().map(index).collect::<Option<_>>()?;
        (input != output).then(|| (self.operand(op, input), results))
    }

    /// Makes the source of the movement `op` usable after it, though it may be a constant of its body.
    pub fn expose_source(&mut self, op: Op, source: Value) {
        if let Some(constant) = self.defining_op(source).filter(|&def| self.parent_op(def) == Some(op)) {
            self.place(constant, Point::Before(op));
        }
    }

    /// The map of each operand, if `set_indexing` can give the op others.
    pub fn indexing(&self, op: Op) -> Option<Vec<AffineMap>> {
        let count: usize = self.operands(op).len();
        let identity = || Some(AffineMap::identity(self.shape(self.type_of(*self.operands(op).last()?))?.len()));
        match self.role(op) {
            Role::Structured(Structured::Generic) if self.attr(op, "library_call").is_none() => {
                (0..count).map(|index| self.indexing_map(op, index).cloned()).collect()
            }
            Role::Structured(Structured::Map) => Some(vec![identity()?; count]),
            Role::Structured(Structured::Overwrite) => Some(vec![self.as_movement(op)?.map, identity()?]),
            _ => None,
        }
    }

    /// Makes the op a `linalg.generic` with these maps.
    pub fn set_indexing(&mut self, op: Op, maps: Vec<AffineMap>) {
        let loops: usize = maps[0].dims as usize;
        let maps = maps.into_iter().map(|map| self.intern_attr(AttrKind::AffineMap(map))).collect();
        self.set_attr_kind(op, "indexing_maps", AttrKind::Array(maps));
        self.remove_attr(op, "linalg.memoized_indexing_maps");
        if self.role(op) != Role::Structured(Structured::Generic) {
            self.rename_op(op, "linalg.generic");
            ["permutation", "dimensions"].into_iter().for_each(|name| _ = self.remove_attr(op, name));
            self.set_parallel_loops(op, loops);
            self.complete_body(op);
        }
    }

    /// Gives the body an argument for each operand. An op that has no body gets one that yields its input.
    fn complete_body(&mut self, op: Op) {
        let body = self.entry_block(op, 0).unwrap_or_else(|| {
            let region = self.regions(op).first().copied().unwrap_or_else(|| self.add_region(op));
            self.add_block(region)
        });
        let count: usize = self.operands(op).len();
        for index in self.args(body).len()..count {
            let arg: Value = self.add_arg(body, self.element_type(self.type_of(self.operand(op, index))));
            self.name_value(arg, if index + 1 < count { "in" } else { "out" });
        }
        if self.first_op(body).is_none() {
            let input: Value = self.args(body)[0];
            self.at(Point::End(body)).op("linalg.yield", &[input], &[]);
        }
    }

    /// The type of a view that has the elements which the transpose would write. None if the source is not strided.
    pub fn transposed_type(&mut self, transpose: &Movement) -> Option<Type> {
        let source: MemRef = self.memref_of(transpose.source)?.clone();
        let Strided { offset, strides } = self.strided(&source)?;
        let shape = Some(transpose.source_axes().map(|axis| source.sizes()[axis]).collect());
        let strides = transpose.source_axes().map(|axis| strides[axis]).collect();
        Some(self.memref_type(MemRef { shape, layout: Layout::Strided(Strided { offset, strides }), ..source }))
    }
}

impl Builder<'_> {
    pub fn movement(&mut self, Movement { source, target, map }: Movement) {
        if !self.module.is_memref(source) {
            return self.fill(source, target);
        }
        let (op, identity) = (self.pointwise(&[source], target), AffineMap::identity(map.dims as usize));
        self.module.complete_body(op);
        self.module.set_indexing(op, vec![map, identity]);
    }

    /// The view whose type `transposed_type` gave.
    pub fn transposed(&mut self, transpose: &Movement, ty: Type) -> Value {
        let op: Op = self.op("memref.transpose", &[transpose.source], &[ty]);
        let results: Vec<AffineExpr> = transpose.source_axes().map(|axis| AffineExpr::Dim(axis as u32)).collect();
        let permutation = AffineMap { dims: transpose.map.dims, symbols: 0, results };
        self.module.set_attr_kind(op, "permutation", AttrKind::AffineMap(permutation));
        let view: Value = self.module.result(op, 0);
        self.module.name_value(view, "transposed");
        view
    }
}
