//! Slices and reshapes: their operands, and the types of their results.

use super::role::{Role, View};
use crate::ir::{AttrKind, DYNAMIC, Layout, List, MemRef, MlirVersion, Module, Op, Shape, Strided, Type, Value};

/// An index that is written as a number or held in a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Extent {
    Static(i64),
    Dynamic(Value),
}

impl Extent {
    /// The number, or `DYNAMIC`.
    pub fn number(self) -> i64 {
        match self {
            Extent::Static(number) => number,
            Extent::Dynamic(_) => DYNAMIC,
        }
    }

    pub fn value(self) -> Option<Value> {
        match self {
            Extent::Static(_) => None,
            Extent::Dynamic(value) => Some(value),
        }
    }
}

/// The offsets, sizes and strides of a subview, `reinterpret_cast`, or tensor slice op.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Slice {
    pub offsets: List<Extent>,
    pub sizes: List<Extent>,
    pub strides: List<Extent>,
}

impl Slice {
    /// The layout of this slice of a buffer with the layout `outer`, before any axis is dropped.
    pub fn within(&self, outer: &Strided) -> Strided {
        let scaled = |(extent, &stride): (&Extent, &i64)| Strided::product(extent.number(), stride);
        let offset = self.offsets.iter().zip(&outer.strides).map(scaled).fold(outer.offset, Strided::sum);
        Strided { offset, strides: self.strides.iter().zip(&outer.strides).map(scaled).collect() }
    }
}

/// For each axis of the collapsed shape, the axes of the expanded one.
pub(crate) type Reassociation = Vec<List<usize>>;

/// Fills the `DYNAMIC` places of `numbers` from `values`.
pub(crate) fn extents(numbers: &[i64], values: &mut impl Iterator<Item = Value>) -> List<Extent> {
    let extent = |&number: &i64| {
        if number == DYNAMIC {
            values.next().map_or(Extent::Static(number), Extent::Dynamic)
        } else {
            Extent::Static(number)
        }
    };
    numbers.iter().map(extent).collect()
}

/// For each of `sizes`, whether it is kept in `reduced`; None if `reduced` drops more than ones.
pub(crate) fn kept_axes(sizes: &[i64], reduced: &[i64]) -> Option<List<bool>> {
    let mut rest = reduced.iter().peekable();
    let kept = sizes
        .iter()
        .map(|size| if rest.next_if_eq(&size).is_some() { Some(true) } else { (*size == 1).then_some(false) });
    kept.collect::<Option<List<bool>>>().filter(|_| rest.peek().is_none())
}

/// MLIR tells the dropped axes by their strides, and takes the first unit axes that have them.
fn as_mlir_reduces(mut kept: List<bool>, sizes: &[i64], strides: &[i64]) -> List<bool> {
    for dropped in 0..kept.len() {
        let run = (0..dropped).rev().take_while(|&axis| sizes[axis] == 1);
        if !kept[dropped]
            && let Some(first) = run.filter(|&axis| kept[axis] && strides[axis] == strides[dropped]).last()
        {
            kept.swap(first, dropped);
        }
    }
    kept
}

impl Module {
    /// The dynamic offsets, sizes and strides are the op's last operands.
    pub fn slice(&self, op: Op) -> Slice {
        let lists = ["static_offsets", "static_sizes", "static_strides"].map(|name| self.ints_attr(op, name));
        let dynamic = lists.iter().flat_map(|list| list.iter()).filter(|&&number| number == DYNAMIC).count();
        let operands = self.operands(op);
        let mut values = operands[operands.len().saturating_sub(dynamic)..].iter().copied();
        let [offsets, sizes, strides] = lists.map(|list| extents(list, &mut values));
        Slice { offsets, sizes, strides }
    }

    /// Whether the type shows that no two elements of a memref are one and the same.
    pub fn has_distinct_elements(&self, ty: Type) -> bool {
        let Some(memref) = self.memref(ty) else { return false };
        let is_spread = |strided: Strided| {
            let axes = strided.strides.iter().zip(memref.sizes()).filter(|&(_, &size)| size != 1);
            let mut axes: List<(i64, i64)> =
                axes.map(|(&stride, &size)| (stride.checked_abs().unwrap_or(0), size)).collect();
            axes.sort_unstable();
            let step = |reach: i64, &(stride, size): &(i64, i64)| {
                (reach != DYNAMIC && stride >= reach).then(|| Strided::product(stride, size))
            };
            axes.iter().try_fold(1, step).is_some()
        };
        memref.layout == Layout::Identity || self.strided(memref).is_some_and(is_spread)
    }

    pub fn reassociation(&self, op: Op) -> Reassociation {
        let group = |&attr| match self.attr_kind(attr) {
            AttrKind::Array(axes) => {
                axes.iter().filter_map(|&axis| self.as_int(axis)).map(|axis| axis as usize).collect()
            }
            _ => List::new(),
        };
        self.array_attr(op, "reassociation").iter().map(group).collect()
    }

    /// The sizes of a memref, where the op that made it states them.
    pub fn stated_sizes(&self, value: Value) -> Option<List<Extent>> {
        let (op, shape) = (self.defining_op(value)?, self.shape(self.type_of(value))?);
        let from = |first: usize| extents(shape, &mut self.operands(op).iter().copied().skip(first));
        let sizes = match self.role(op) {
            Role::Alloc | Role::StackAlloc => from(0),
            Role::View(View::Bytes) => from(2),
            Role::View(View::Reinterpret) => self.slice(op).sizes,
            Role::View(View::Expand) => {
                extents(self.ints_attr(op, "static_output_shape"), &mut self.operands(op)[1..].iter().copied())
            }
            Role::View(View::Subview) => {
                let kept = kept_axes(self.ints_attr(op, "static_sizes"), shape)?;
                self.slice(op).sizes.into_iter().zip(kept).filter_map(|(size, kept)| kept.then_some(size)).collect()
            }
            _ => return None,
        };
        (sizes.len() == shape.len() && !sizes.contains(&Extent::Static(DYNAMIC))).then_some(sizes)
    }

    fn reshaped(&mut self, source: &MemRef, shape: &[i64], layout: Layout) -> Type {
        self.memref_type(MemRef { shape: Some(Shape::from_slice(shape)), layout, ..source.clone() })
    }

    /// The type of a subview of `source` that has the possibly rank-reduced `shape`.
    pub fn subview_type(&mut self, source: Type, slice: &Slice, shape: &[i64]) -> Option<Type> {
        let source = self.memref(source)?.clone();
        let outer = self.strided(&source)?;
        let sizes: Shape = slice.sizes.iter().map(|size| size.number()).collect();
        let Strided { offset, strides } = slice.within(&outer);
        // MLIR 15 does not see that zero times any stride is zero.
        let offset =
            if self.version == MlirVersion::V15 && outer.strides.contains(&DYNAMIC) { DYNAMIC } else { offset };
        let kept: List<bool> = as_mlir_reduces(kept_axes(&sizes, shape)?, &sizes, &strides);
        let strides = strides.into_iter().zip(kept).filter_map(|(stride, kept)| kept.then_some(stride)).collect();
        let layout = Layout::Strided(Strided { offset, strides });
        Some(self.reshaped(&source, shape, layout))
    }

    /// MLIR takes `strided<[1]>` for the identity, since the two have the same affine map.
    fn reshapes_as_identity(&self, source: &MemRef) -> bool {
        let is_unit = |layout: Strided| layout.offset == 0 && layout.strides[..] == [1];
        source.layout == Layout::Identity || self.strided(source).is_some_and(is_unit)
    }

    /// The type of a collapse of `source`, if its type shows that each group is contiguous.
    pub fn collapsed_type(&mut self, source: Type, groups: &Reassociation, shape: &[i64]) -> Option<Type> {
        let source = self.memref(source)?.clone();
        if self.reshapes_as_identity(&source) {
            return Some(self.reshaped(&source, shape, Layout::Identity));
        }
        let (outer, sizes) = (self.strided(&source)?, source.sizes());
        let mut strides = Shape::new();
        for group in groups {
            let kept = group.iter().rposition(|&axis| sizes[axis] != 1).unwrap_or(0);
            let innermost = *group.get(kept)?;
            let stride = if sizes[innermost] != DYNAMIC || kept == 0 { outer.strides[innermost] } else { DYNAMIC };
            let mut expected = stride;
            for pair in group.windows(2).rev() {
                expected = Strided::product(expected, sizes[pair[1]]);
                let actual = outer.strides[pair[0]];
                // Before MLIR 22, the verifier checks the stride of an axis of size one too.
                let is_checked = self.version < MlirVersion::V22 && actual != DYNAMIC && expected != DYNAMIC;
                if (sizes[pair[0]] != 1 || is_checked) && (actual != expected || actual == DYNAMIC) {
                    return None;
                }
            }
            strides.push(stride);
        }
        Some(self.reshaped(&source, shape, Layout::Strided(Strided { offset: outer.offset, strides })))
    }

    pub fn expanded_type(&mut self, source: Type, groups: &Reassociation, shape: &[i64]) -> Option<Type> {
        let source = self.memref(source)?.clone();
        if self.reshapes_as_identity(&source) {
            return Some(self.reshaped(&source, shape, Layout::Identity));
        }
        let outer = self.strided(&source)?;
        let mut strides = Shape::from_elem(1, shape.len());
        for (group, &innermost) in groups.iter().zip(&outer.strides) {
            let mut stride = innermost;
            for &axis in group.iter().rev() {
                strides[axis] = stride;
                stride = Strided::product(stride, shape[axis]);
            }
        }
        Some(self.reshaped(&source, shape, Layout::Strided(Strided { offset: outer.offset, strides })))
    }

    /// The result type that a subview, collapse or expand would have on a source of type `source`.
    pub fn view_type(&mut self, op: Op, source: Type) -> Option<Type> {
        let shape = Shape::from_slice(self.shape(self.type_of(self.result(op, 0)))?);
        match self.role(op) {
            Role::View(View::Subview) => self.subview_type(source, &self.slice(op), &shape),
            Role::View(View::Collapse) => self.collapsed_type(source, &self.reassociation(op), &shape),
            Role::View(View::Expand) => self.expanded_type(source, &self.reassociation(op), &shape),
            _ => None,
        }
    }

    /// Whether every buffer of type `from` is one of type `to`, so that the cast cannot fail.
    pub fn always_casts(&self, from: Type, to: Type) -> bool {
        from == to || self.generalizes(from, to)
    }

    fn generalizes(&self, from: Type, to: Type) -> bool {
        let (Some(source), Some(target)) = (self.memref(from), self.memref(to)) else { return false };
        let covers = |from: &[i64], to: &[i64]| {
            from.len() == to.len() && from.iter().zip(to).all(|(from, to)| from == to || *to == DYNAMIC)
        };
        if source.element != target.element || source.space != target.space || source.shape.is_none() {
            return false;
        }
        if target.shape.is_none() {
            return true;
        }
        covers(source.sizes(), target.sizes())
            && (source.layout == target.layout
                || matches!((&source.layout, &target.layout), (Layout::Identity, Layout::Strided(any)) if any.is_dynamic())
                || match (self.strided(source), self.strided(target)) {
                    (Some(actual), _) if target.layout == Layout::Identity => {
                        actual == Strided::row_major(source.sizes()) && !actual.strides.contains(&DYNAMIC)
                    }
                    (Some(actual), Some(wanted)) => {
                        covers(&[actual.offset], &[wanted.offset]) && covers(&actual.strides, &wanted.strides)
                    }
                    _ => false,
                })
    }

    /// Whether a `memref.cast` between the types verifies, though it may fail at run time.
    pub fn can_cast(&self, from: Type, to: Type) -> bool {
        let (Some(source), Some(target)) = (self.memref(from), self.memref(to)) else { return false };
        let agree = |a: &[i64], b: &[i64]| {
            a.len() == b.len() && a.iter().zip(b).all(|(&a, &b)| a == b || a == DYNAMIC || b == DYNAMIC)
        };
        let layouts_agree = || {
            let both = self.strided(source).zip(self.strided(target));
            both.is_some_and(|(a, b)| agree(&[a.offset], &[b.offset]) && agree(&a.strides, &b.strides))
        };
        source.element == target.element
            && source.space == target.space
            && match (&source.shape, &target.shape) {
                (Some(a), Some(b)) => agree(a, b) && (source.layout == target.layout || layouts_agree()),
                (a, b) => a.is_some() || b.is_some(),
            }
    }

    /// The most specific type that buffers of both types can be cast to.
    pub fn join_types(&mut self, a: Type, b: Type) -> Option<Type> {
        if self.always_casts(a, b) {
            return Some(b);
        }
        if self.always_casts(b, a) {
            return Some(a);
        }
        let (left, right) = (self.memref(a)?.clone(), self.memref(b)?);
        if left.element != right.element || left.space != right.space || left.sizes().len() != right.sizes().len() {
            return None;
        }
        let either = |a: i64, b: i64| if a == b { a } else { DYNAMIC };
        let both = |a: &[i64], b: &[i64]| -> Shape { a.iter().zip(b).map(|(&a, &b)| either(a, b)).collect() };
        let layout = if left.layout == right.layout {
            left.layout.clone()
        } else {
            let (a, b) = (self.strided(&left)?, self.strided(right)?);
            Layout::Strided(Strided { offset: either(a.offset, b.offset), strides: both(&a.strides, &b.strides) })
        };
        let shape = both(left.sizes(), right.sizes());
        Some(self.reshaped(&left, &shape, layout))
    }
}
