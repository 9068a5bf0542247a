//! The ops that stages create.

use super::role::Role;
use super::views::{Extent, Reassociation, Slice};
use crate::ir::{
    AttrKind, Block, Builder, DYNAMIC, Layout, List, MemRef, MlirVersion, Module, Op, Shape, Type, TypeKind, Value,
};

/// The alignment of new buffers in bytes, unless a pass option gives another.
pub(crate) const DEFAULT_ALIGNMENT: u64 = 64;

impl Builder<'_> {
    fn named(&mut self, op: Op, hint: &str) -> Value {
        let value = self.module.result(op, 0);
        self.module.name_value(value, hint);
        value
    }

    /// An integer or index constant.
    pub fn constant(&mut self, number: i64, ty: Type) -> Value {
        let op = self.op("arith.constant", &[], &[ty]);
        self.module.set_attr_kind(op, "value", AttrKind::Int(number.into(), ty));
        self.named(op, &format!("c{number}"))
    }

    pub fn index(&mut self, number: i64) -> Value {
        let ty = self.module.index_type();
        self.constant(number, ty)
    }

    pub fn boolean(&mut self, truth: bool) -> Value {
        let ty = self.module.int_type(1);
        let value = self.constant(truth.into(), ty);
        self.module.name_value(value, if truth { "true" } else { "false" });
        value
    }

    /// The extent as a value.
    pub fn extent(&mut self, extent: Extent) -> Value {
        extent.value().unwrap_or_else(|| self.index(extent.number()))
    }

    /// An `arith` op whose result has the type of its operands, such as `addi`.
    pub fn arith(&mut self, name: &str, left: Value, right: Value) -> Value {
        self.value(&format!("arith.{name}"), &[left, right], self.module.type_of(left))
    }

    /// A signed comparison.
    pub fn is_less(&mut self, left: Value, right: Value) -> Value {
        const SLT: i64 = 2;
        let ty = self.module.int_type(1);
        let op = self.op("arith.cmpi", &[left, right], &[ty]);
        self.module.set_int_attr(op, "predicate", SLT);
        self.named(op, "runs")
    }

    pub fn dim(&mut self, buffer: Value, axis: usize) -> Value {
        let (axis, ty) = (self.index(axis as i64), self.module.index_type());
        let op = self.op("memref.dim", &[buffer, axis], &[ty]);
        self.named(op, "dim")
    }

    /// The sizes of a ranked memref, taken from the op that made it where that states them.
    pub fn sizes(&mut self, buffer: Value) -> List<Extent> {
        let shape = Shape::from_slice(self.module.shape(self.module.type_of(buffer)).unwrap_or_default());
        let stated = self.module.stated_sizes(buffer);
        let size = |(axis, &size): (usize, &i64)| match &stated {
            _ if size != DYNAMIC => Extent::Static(size),
            Some(stated) => Extent::Dynamic(self.extent(stated[axis])),
            None => Extent::Dynamic(self.dim(buffer, axis)),
        };
        shape.iter().enumerate().map(size).collect()
    }

    /// `sizes` are the dynamic ones. An alignment of zero is left out.
    pub fn alloc(&mut self, ty: Type, sizes: &[Value], alignment: u64) -> Value {
        let op = self.op("memref.alloc", sizes, &[ty]);
        if alignment > 0 {
            self.module.set_int_attr(op, "alignment", alignment as i64);
        }
        self.module.set_segments(op, &[sizes.len(), 0]);
        self.named(op, "alloc")
    }

    /// A new buffer with the sizes of the ranked memref `like`, and the identity layout.
    pub fn alloc_like(&mut self, like: Value, alignment: u64) -> Value {
        let ty = self.module.with_layout(self.module.type_of(like), Layout::Identity);
        let sizes: List<Value> = self.sizes(like).iter().filter_map(|size| size.value()).collect();
        self.alloc(ty, &sizes, alignment)
    }

    /// A new buffer with the contents of the ranked memref `source`.
    pub fn duplicate(&mut self, source: Value, alignment: u64) -> Value {
        let target = self.alloc_like(source, alignment);
        self.copy(source, target);
        target
    }

    pub fn dealloc(&mut self, buffer: Value) -> Op {
        self.op("memref.dealloc", &[buffer], &[])
    }

    /// The allocation under `buffer`, which is what may be freed.
    pub fn allocation(&mut self, buffer: Value) -> Value {
        let module = &mut *self.module;
        let is_allocated = module.defining_op(buffer).is_some_and(|op| module.role(op) == Role::Alloc);
        let has_strides = |memref: &&MemRef| memref.layout != Layout::Identity && module.strided(memref).is_some();
        let Some(memref) = module.memref_of(buffer).filter(has_strides).cloned() else {
            return buffer;
        };
        let Some(shape) = memref.shape.as_ref().filter(|_| !is_allocated && module.version > MlirVersion::V15) else {
            return buffer;
        };
        let mut types = vec![module.index_type(); 2 + 2 * shape.len()];
        types[0] = module.intern_type(TypeKind::MemRef(MemRef {
            shape: Some(Shape::new()),
            layout: Layout::Identity,
            ..memref
        }));
        let op = self.op("memref.extract_strided_metadata", &[buffer], &types);
        self.named(op, "base")
    }

    /// Whether two memrefs lie in the same allocation, or with `same` false, whether they do not.
    pub fn compare_buffers(&mut self, left: Value, right: Value, same: bool) -> Value {
        let (index, bit) = (self.module.index_type(), self.module.int_type(1));
        let addresses =
            [left, right].map(|buffer| self.value("memref.extract_aligned_pointer_as_index", &[buffer], index));
        let op = self.op("arith.cmpi", &addresses, &[bit]);
        self.module.set_int_attr(op, "predicate", i64::from(!same));
        self.named(op, if same { "same" } else { "differs" })
    }

    pub fn clone_buffer(&mut self, source: Value) -> Value {
        self.value("bufferization.clone", &[source], self.module.type_of(source))
    }

    pub fn load(&mut self, buffer: Value, position: &[Value]) -> Value {
        let element = self.module.element_type(self.module.type_of(buffer));
        self.value("memref.load", &[&[buffer], position].concat(), element)
    }

    pub fn copy(&mut self, source: Value, target: Value) -> Op {
        self.op("memref.copy", &[source, target], &[])
    }

    /// `buffer` as a `ty`, which the caller knows it to be. No op is made if it is one already.
    pub fn cast(&mut self, buffer: Value, ty: Type) -> Value {
        if self.module.type_of(buffer) == ty {
            return buffer;
        }
        let op = self.op("memref.cast", &[buffer], &[ty]);
        self.named(op, "cast")
    }

    /// Like `cast`, for types that no single cast connects: it goes by a type that covers both.
    pub fn convert(&mut self, buffer: Value, ty: Type) -> Value {
        let from = self.module.type_of(buffer);
        let is_direct = from == ty || self.module.can_cast(from, ty);
        let between = if is_direct { from } else { self.module.join_types(from, ty).unwrap_or(from) };
        let buffer = self.cast(buffer, between);
        self.cast(buffer, ty)
    }

    /// An op of `leading` operands followed by those of a slice.
    pub fn sliced(&mut self, name: &str, leading: &[Value], slice: &Slice, ty: Type) -> Op {
        let op = self.op(name, leading, &[ty]);
        let mut segments = List::from_elem(1, leading.len());
        for (attr, list) in
            [("static_offsets", &slice.offsets), ("static_sizes", &slice.sizes), ("static_strides", &slice.strides)]
        {
            segments.push(self.module.push_extents(op, attr, list));
        }
        self.module.set_segments(op, &segments);
        op
    }

    /// A slice of type `ty`, from a new empty tensor of the static `shape`.
    pub fn slice_of_empty(&mut self, shape: Shape, slice: &Slice, ty: Type) -> Value {
        let element = self.module.element_type(ty);
        let whole = self.module.intern_type(TypeKind::Tensor { shape: Some(shape), element, encoding: None });
        let empty = self.op("tensor.empty", &[], &[whole]);
        let empty = self.named(empty, "tile");
        let op = self.sliced("tensor.extract_slice", &[empty], slice, ty);
        self.module.result(op, 0)
    }

    /// A subview of the possibly rank-reduced `shape`. None if `source` is not strided.
    pub fn subview(&mut self, source: Value, slice: &Slice, shape: &[i64]) -> Option<Value> {
        let ty = self.module.subview_type(self.module.type_of(source), slice, shape)?;
        let op = self.sliced("memref.subview", &[source], slice, ty);
        Some(self.named(op, "subview"))
    }

    /// None unless the type of `source` shows that each group is contiguous.
    pub fn collapse(&mut self, source: Value, groups: &Reassociation, shape: &[i64]) -> Option<Value> {
        let ty = self.module.collapsed_type(self.module.type_of(source), groups, shape)?;
        let op = self.op("memref.collapse_shape", &[source], &[ty]);
        self.module.set_reassociation(op, groups);
        Some(self.named(op, "collapsed"))
    }

    /// None if `source` is not strided.
    pub fn expand(&mut self, source: Value, groups: &Reassociation, sizes: &[Extent]) -> Option<Value> {
        let shape: Shape = sizes.iter().map(|size| size.number()).collect();
        let ty = self.module.expanded_type(self.module.type_of(source), groups, &shape)?;
        let op = self.op("memref.expand_shape", &[source], &[ty]);
        self.module.set_reassociation(op, groups);
        self.module.push_extents(op, "static_output_shape", sizes);
        Some(self.named(op, "expanded"))
    }

    /// The start of the allocation under `source`, seen as the identity-layout type `ty`.
    pub fn reinterpret(&mut self, source: Value, ty: Type, sizes: &[Extent]) -> Value {
        let mut strides = List::from_elem(Extent::Static(1), sizes.len());
        for axis in (1..sizes.len()).rev() {
            strides[axis - 1] = match (strides[axis], sizes[axis]) {
                (Extent::Static(stride), Extent::Static(size)) => Extent::Static(stride.saturating_mul(size)),
                (Extent::Static(1), size) => size,
                (stride, size) => {
                    let (stride, size) = (self.extent(stride), self.extent(size));
                    Extent::Dynamic(self.arith("muli", stride, size))
                }
            };
        }
        let slice = Slice { offsets: List::from_elem(Extent::Static(0), 1), sizes: List::from_slice(sizes), strides };
        let op = self.sliced("memref.reinterpret_cast", &[source], &slice, ty);
        self.named(op, "reused")
    }

    /// The bytes of `source` from `offset` on, seen as a `ty` with these dynamic `sizes`.
    pub fn view_bytes(&mut self, source: Value, offset: Value, sizes: &[Value], ty: Type) -> Value {
        let op = self.op("memref.view", &[&[source, offset], sizes].concat(), &[ty]);
        self.named(op, "view")
    }

    /// Ends the program with the message unless the index is from zero to `most`.
    pub fn assert_at_most(&mut self, index: Value, most: i64, message: &str) {
        const ULE: i64 = 7;
        let (most, ty) = (self.index(most), self.module.int_type(1));
        let test = self.op("arith.cmpi", &[index, most], &[ty]);
        self.module.set_int_attr(test, "predicate", ULE);
        let fits = self.named(test, "fits");
        let op = self.op("cf.assert", &[fits], &[]);
        self.module.set_string_attr(op, "msg", message);
    }

    /// An `scf.if` without results or `else`. Returns the terminator of its body.
    pub fn if_then(&mut self, condition: Value) -> Op {
        let op = self.op("scf.if", &[condition], &[]);
        let region = self.module.add_region(op);
        self.module.add_region(op);
        let body: Block = self.module.add_block(region);
        self.module.at(crate::ir::Point::End(body)).op("scf.yield", &[], &[])
    }
}

impl Module {
    /// MLIR 15 has no op that gives the address of a memref.
    pub fn can_compare_buffers(&self) -> bool {
        self.version > MlirVersion::V15
    }

    /// Sends the branch to its successor number `index` through a new block, whose branch is returned.
    pub fn split_edge(&mut self, branch: Op, index: usize) -> Op {
        let (mut operands, mut successors) = (self.operands(branch).to_vec(), self.successors(branch).to_vec());
        let passed: Vec<Value> = operands.drain(self.successor_operands(branch, index)).collect();
        let block = self.add_block(self.region_of(self.block_of(branch)));
        let jump = self.at(crate::ir::Point::End(block)).op("cf.br", &passed, &[]);
        self.set_successors(jump, &[std::mem::replace(&mut successors[index], block)]);
        self.set_operands(branch, &operands);
        self.set_successors(branch, &successors);
        jump
    }

    /// Stores the numbers in `attr` and appends the values as operands. Returns how many those are.
    fn push_extents(&mut self, op: Op, attr: &str, extents: &[Extent]) -> usize {
        let numbers: Shape = extents.iter().map(|extent| extent.number()).collect();
        self.set_ints_attr(op, attr, &numbers);
        let before = self.operands(op).len();
        for value in extents.iter().filter_map(|extent| extent.value()) {
            self.push_operand(op, value);
        }
        self.operands(op).len() - before
    }

    pub fn set_reassociation(&mut self, op: Op, groups: &Reassociation) {
        let ty = self.int_type(64);
        let group = |axes: &List<usize>| {
            let axes = axes.iter().map(|&axis| self.intern_attr(AttrKind::Int(axis as i128, ty))).collect();
            self.intern_attr(AttrKind::Array(axes))
        };
        let groups = groups.iter().map(group).collect();
        self.set_attr_kind(op, "reassociation", AttrKind::Array(groups));
    }
}
