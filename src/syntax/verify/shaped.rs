//! The shapes and layouts of ops on tensors, memrefs and vectors.

use std::cmp::Ordering;

use super::checker::Checker;
use super::operands::dynamic_count;
use crate::diagnostic::Result;
use crate::dialect::Role;
use crate::dialect::views::kept_axes;
use crate::ir::Signedness::{Signed, Unsigned};
use crate::ir::{AffineExpr, AttrKind, DYNAMIC, Layout, List, Shape, Strided, Type, TypeKind};

/// Whether the numbers may be equal at run time.
pub(super) fn agree(a: &[i64], b: &[i64]) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(&a, &b)| a == b || a == DYNAMIC || b == DYNAMIC)
}

/// Whether each of `axes` is a different one of `rank`.
pub(super) fn are_distinct(axes: &[i64], rank: usize) -> bool {
    axes.len() <= rank
        && axes.iter().enumerate().all(|(at, axis)| (0..rank as i64).contains(axis) && !axes[..at].contains(axis))
}

/// The sizes on the other axes.
pub(super) fn without(sizes: &[i64], axes: &[i64]) -> Shape {
    sizes.iter().zip(0..).filter(|(_, axis)| !axes.contains(axis)).map(|(&size, _)| size).collect()
}

impl Checker<'_> {
    /// `need` reads on from "needs", and the two types are named after it.
    pub(super) fn require_of(&self, holds: bool, need: &str, types: [Type; 2]) -> Result<()> {
        if holds {
            return Ok(());
        }
        let [first, second] = types.map(|ty| self.module.type_text(ty));
        Err(self.error(format_args!("needs {need}, but has `{first}` and `{second}`")))
    }

    /// The types of the first operand and of the result.
    pub(super) fn ends(&self) -> [Type; 2] {
        [self.module.operand(self.op, 0), self.module.result(self.op, 0)].map(|value| self.module.type_of(value))
    }

    pub(super) fn same_elements(&self, types: [Type; 2]) -> Result<()> {
        self.require_of(
            self.module.element_type(types[0]) == self.module.element_type(types[1]),
            "one element type",
            types,
        )
    }

    /// The groups are made of one scalar type, even where their elements are vectors.
    pub(super) fn same_lanes(&self, groups: &[&str]) -> Result<()> {
        let module = self.module;
        groups.iter().flat_map(|group| self.groups.named(group)).try_for_each(|&value| {
            let types = [self.ty(groups[0]), module.type_of(value)];
            let [first, other] = types.map(|ty| module.element_type(module.element_type(ty)));
            self.require_of(first == other, "one element type", types)
        })
    }

    /// A view lies in the memory of its source.
    fn same_space(&self) -> Result<()> {
        let [source, view] = self.ends().map(|ty| self.module.memref(ty).map(|memref| memref.space));
        self.require_of(source == view, "one memory space", self.ends())
    }

    fn same_storage(&self) -> Result<()> {
        self.same_elements(self.ends()).and_then(|()| self.same_space())
    }

    pub(super) fn same_count(&self) -> Result<()> {
        let [source, result] = self.ends().map(|ty| self.module.element_count(ty));
        self.require_of(source.zip(result).is_none_or(|(a, b)| a == b), "one number of elements", self.ends())
    }

    pub(super) fn axes(&self, attr: &str, group: &str) -> Result<()> {
        if are_distinct(&self.numbers(attr), self.shape(group).len()) {
            return Ok(());
        }
        let ty = self.module.type_text(self.ty(group));
        Err(self
            .error(format_args!("needs `{attr}` to name dimensions of `{ty}`"))
            .with_help("count them from 0, and name each at most once"))
    }

    fn holds_integers(&self, group: &str) -> bool {
        matches!(
            self.module.type_kind(self.module.element_type(self.ty(group))),
            TypeKind::Int { .. } | TypeKind::Index
        )
    }

    /// The bits of an element, if that is a number of a fixed width.
    pub(super) fn width(&self, ty: Type) -> Option<u32> {
        match *self.module.type_kind(self.module.element_type(ty)) {
            TypeKind::Int { width, .. } | TypeKind::Float { width, .. } => Some(width),
            _ => None,
        }
    }

    pub(super) fn widths(&self, order: Ordering, need: &str) -> Result<()> {
        let [source, result] = self.ends().map(|ty| self.width(ty));
        self.require_of(source.zip(result).is_some_and(|(a, b)| a.cmp(&b) == order), need, self.ends())
    }

    pub(super) fn index_cast(&self) -> Result<()> {
        let [source, result] = self.ends().map(|ty| self.width(ty));
        let fits = self.holds_integers("source") && self.holds_integers("result") && source.xor(result).is_some();
        self.require_of(fits, "an `index` on one side and an integer on the other", self.ends())
    }

    /// MLIR lets an allocation ask for any.
    pub(super) fn alignment(&self) -> Result<()> {
        let bytes = self.module.int_attr(self.op, "alignment").unwrap_or(1);
        match self.module.role(self.op) {
            Role::Alloc | Role::StackAlloc | Role::Realloc => self.require(bytes >= 0, "an alignment of at least 0"),
            _ => self.require(bytes > 0 && bytes.count_ones() == 1, "an alignment that is a power of two"),
        }
    }

    /// The outermost size may be left out.
    pub(super) fn basis(&self, indices: &str) -> Result<()> {
        let (basis, count) = (self.ints("static_basis"), self.groups.named(indices).len());
        self.require(count == basis.len() || count == basis.len() + 1, "an index for each size, and at most one more")?;
        let divides = self.module.role(self.op) == Role::Guarded;
        self.require(!divides || basis.iter().all(|&size| size > 0 || size == DYNAMIC), "positive sizes")
    }

    pub(super) fn same_shape(&self, types: [Type; 2]) -> Result<()> {
        let shapes = self.module.shape(types[0]).zip(self.module.shape(types[1]));
        self.require_of(shapes.is_none_or(|(a, b)| agree(a, b)), "one shape", types)
    }

    /// All operands and results that have a shape have the same.
    pub(super) fn same_shapes(&self) -> Result<()> {
        let module = self.module;
        let mut types =
            module.operands(self.op).iter().chain(module.results(self.op)).map(|&value| module.type_of(value));
        let Some(first) = types.next() else { return Ok(()) };
        let is_linalg = matches!(module.role(self.op), Role::Structured(_));
        let kind = |ty| match module.type_kind(ty) {
            TypeKind::Tensor { .. } | TypeKind::MemRef(_) if is_linalg => 1,
            TypeKind::Tensor { .. } => 2,
            TypeKind::MemRef(_) => 3,
            TypeKind::Vector { .. } => 4,
            _ => 0,
        };
        types.try_for_each(|ty| {
            self.require_of(kind(ty) == kind(first), "one shape", [first, ty]).and(self.same_shape([first, ty]))
        })
    }

    pub(super) fn constant(&self) -> Result<()> {
        match self.module.kind_of_attr(self.op, "value") {
            Some(&(AttrKind::Int(_, ty) | AttrKind::Float(_, ty) | AttrKind::Elements(_, ty))) => {
                let has_sign = matches!(self.module.type_kind(ty), TypeKind::Int { signedness: Signed | Unsigned, .. });
                self.require(!has_sign, "a signless type, such as `i32`")?;
                self.require_of(ty == self.ty("result"), "a value of its result's type", [ty, self.ty("result")])
            }
            kind => self.require(matches!(kind, Some(AttrKind::Opaque(_))), "a number or `dense<…>` as its value"),
        }
    }

    pub(super) fn select(&self) -> Result<()> {
        let (module, types) = (self.module, self.ends());
        let is_alike = module.shape(types[0]) == module.shape(types[1])
            && std::mem::discriminant(module.type_kind(types[0])) == std::mem::discriminant(module.type_kind(types[1]));
        self.require_of(
            module.element_type(types[0]) == types[0] || is_alike,
            "a condition of its result's shape",
            types,
        )
    }

    pub(super) fn copy(&self) -> Result<()> {
        let types = [0, 1].map(|index| self.module.type_of(self.module.operand(self.op, index)));
        self.same_elements(types)?;
        self.same_shape(types)?;
        self.has_result_for(types[1])
    }

    pub(super) fn materialize(&self) -> Result<()> {
        let has = |attr| self.module.attr(self.op, attr).is_some();
        let fits = if self.module.is_tensor_type(self.ty("dest")) {
            !has("writable") && !has("restrict")
        } else {
            has("writable")
        };
        self.copy()?;
        self.require(fits, "`writable` on a memref, and neither that nor `restrict` on a tensor")
    }

    pub(super) fn alloc(&self) -> Result<()> {
        let symbols = match self.module.memref(self.ty("result")).map(|memref| &memref.layout) {
            Some(Layout::Strided(strided)) => dynamic_count(&strided.strides) + dynamic_count(&[strided.offset]),
            Some(&Layout::Map(attr)) if let Some(map) = self.module.as_map(attr) => map.symbols as usize,
            _ => 0,
        };
        self.require(self.groups.named("symbols").len() == symbols, "a value in `[…]` for each unknown of its layout")
    }

    fn has_result_for(&self, target: Type) -> Result<()> {
        let has_result = !self.module.results(self.op).is_empty();
        self.require(
            has_result == self.module.is_tensor_type(target),
            "a result if it writes to a tensor, and only then",
        )
    }

    pub(super) fn updates(&self) -> Result<()> {
        self.has_result_for(self.ty("base"))
    }

    pub(super) fn cast(&self) -> Result<()> {
        let (module, types @ [from, to]) = (self.module, self.ends());
        self.same_elements(types)?;
        self.same_shape(types)?;
        self.require_of(
            from == to || module.is_tensor_type(from) || module.can_cast(from, to),
            "layouts and memory spaces that agree",
            types,
        )
    }

    fn is_plain(&self, ty: Type, rank: Option<usize>) -> bool {
        let memref = self.module.memref(ty).filter(|memref| memref.layout == Layout::Identity);
        memref.is_some_and(|memref| rank.is_none_or(|rank| memref.sizes().len() == rank))
    }

    pub(super) fn realloc(&self) -> Result<()> {
        let types = self.ends();
        self.same_storage()?;
        self.require_of(
            types.iter().all(|&ty| self.is_plain(ty, Some(1))),
            "memrefs of rank one without a layout",
            types,
        )
    }

    pub(super) fn alloc_tensor(&self) -> Result<()> {
        let wanted = if self.groups.named("copy").is_empty() { dynamic_count(self.shape("result")) } else { 0 };
        self.require(self.groups.named("sizes").len() == wanted, "either a size for each `?` or a tensor to copy")
    }

    pub(super) fn metadata(&self) -> Result<()> {
        self.same_storage()?;
        let fits =
            self.groups.named("extents").len() == 2 * self.shape("source").len() && self.shape("base").is_empty();
        self.require(fits, "a base of rank zero, an offset, and a size and a stride for each dimension as its results")
    }

    pub(super) fn slice(&self, whole: &str, part: &str) -> Result<()> {
        let sizes = self.ints("static_sizes");
        self.same_elements([self.ty(whole), self.ty(part)])?;
        let is_natural = |&number: &i64| number >= 0 || number == DYNAMIC;
        self.require(
            sizes.iter().chain(self.ints("static_offsets")).all(is_natural),
            "offsets and sizes that are not negative",
        )?;
        if kept_axes(sizes, self.shape(part)).is_some() {
            return Ok(());
        }
        Err(self
            .error(format_args!("has sizes that do not give `{}`", self.module.type_text(self.ty(part))))
            .with_help("write each size in the type, `?` for a value; only sizes of 1 may be left out"))
    }

    /// `stated` promises nothing that `actual` does not give. The stride of an axis of size one is free.
    fn require_layout(&self, actual: &Strided, sizes: &[i64]) -> Result<()> {
        let result = self.module.memref(self.ty("result"));
        let stated = result.and_then(|memref| self.module.strided(memref));
        let moving = |strided: &Strided, sizes: &[i64]| -> Shape {
            strided
                .strides
                .iter()
                .zip(sizes)
                .filter(|(_, size)| **size != 1)
                .map(|(&stride, _)| stride)
                .chain([strided.offset])
                .collect()
        };
        if stated.is_some_and(|stated| agree(&moving(&stated, self.shape("result")), &moving(actual, sizes))) {
            return Ok(());
        }
        let text = |&number: &i64| if number == DYNAMIC { "?".to_owned() } else { number.to_string() };
        let strides = actual.strides.iter().map(text).collect::<Vec<_>>().join(", ");
        Err(self
            .error(format_args!("cannot give the layout of `{}`", self.module.type_text(self.ty("result"))))
            .with_help(format!("the view has the strides [{strides}] and the offset {}", text(&actual.offset))))
    }

    pub(super) fn subview(&self) -> Result<()> {
        let source = self.module.memref(self.ty("source")).and_then(|memref| self.module.strided(memref));
        let source = source.ok_or_else(|| self.error("needs a source with a strided layout"))?;
        self.same_space()?;
        self.require_layout(&self.module.slice(self.op).within(&source), self.ints("static_sizes"))
    }

    pub(super) fn reinterpret(&self) -> Result<()> {
        self.same_storage()?;
        let &[offset] = self.ints("static_offsets") else { return Err(self.error("needs one offset")) };
        self.require(agree(self.ints("static_sizes"), self.shape("result")), "the sizes of its result's type")?;
        self.require_layout(&Strided { offset, strides: self.ints("static_strides").into() }, self.shape("result"))
    }

    /// The groups of `wide`'s axes are those of `narrow`.
    pub(super) fn regrouped(&self, wide: &str, narrow: &str) -> Result<()> {
        let (types, groups) = (self.ends(), self.module.reassociation(self.op));
        let memrefs = [wide, narrow].map(|group| self.module.memref(self.ty(group)));
        let (wide, narrow) = (self.shape(wide), self.shape(narrow));
        self.same_storage()?;
        let is_partition = groups.len() == narrow.len()
            && groups.iter().all(|group| !group.is_empty())
            && (narrow.is_empty() || groups.iter().flatten().copied().eq(0..wide.len()));
        self.require(
            is_partition,
            "groups that list each dimension once, in order, and one group for each merged dimension",
        )?;
        let merged = |group: &List<usize>| match group.iter().any(|&axis| wide[axis] == DYNAMIC) {
            true => DYNAMIC,
            false => group.iter().map(|&axis| wide[axis]).fold(1, Strided::product),
        };
        let fits = groups.iter().map(merged).eq(narrow.iter().copied())
            && (!narrow.is_empty() || wide.iter().all(|&size| size == 1 || size == DYNAMIC));
        self.require_of(fits, "each merged size to be the product of its group", types)?;
        let [Some(split), Some(whole)] = memrefs else { return Ok(()) };
        let lines_up = |(split, whole): (Strided, Strided)| {
            let is_packed = |(group, &stride): (&List<usize>, &i64)| {
                let step = |stride, &axis: &usize| {
                    (wide[axis] == 1 || agree(&[stride], &[split.strides[axis]]))
                        .then(|| Strided::product(stride, wide[axis]))
                };
                group.iter().rev().try_fold(stride, step).is_some()
            };
            agree(&[split.offset], &[whole.offset]) && groups.iter().zip(&whole.strides).all(is_packed)
        };
        let fits = (split.layout == Layout::Identity && whole.layout == Layout::Identity)
            || wide.contains(&0)
            || self.module.strided(split).zip(self.module.strided(whole)).is_some_and(lines_up);
        self.require_of(fits, "layouts that keep each element in its place", types)
    }

    pub(super) fn expand(&self) -> Result<()> {
        self.regrouped("result", "source")?;
        let (stated, given) = (self.ints("static_output_shape"), self.groups.named("sizes").len());
        // MLIR 15 gives no sizes: a group's one dynamic size follows from the source.
        let is_dynamic = |&&axis: &&usize| stated[axis] == DYNAMIC;
        let follows =
            || self.module.reassociation(self.op).iter().all(|group| group.iter().filter(is_dynamic).count() <= 1);
        let fits = agree(stated, self.shape("result")) && (given == dynamic_count(stated) || (given == 0 && follows()));
        self.require(fits, "an `output_shape` with the sizes of its result")
    }

    pub(super) fn view(&self) -> Result<()> {
        let (module, types @ [source, result]) = (self.module, self.ends());
        let is_bytes = matches!(module.type_kind(module.element_type(source)), TypeKind::Int { width: 8, .. });
        self.same_space()?;
        let fits = is_bytes && self.is_plain(source, Some(1)) && self.is_plain(result, None);
        self.require_of(fits, "a source of type `memref<…xi8>` of rank one, and no layouts", types)
    }

    pub(super) fn reshape(&self) -> Result<()> {
        let has_layout = |&ty: &Type| self.module.memref(ty).is_some() && !self.is_plain(ty, None);
        self.same_elements(self.ends())?;
        self.require_of(!self.ends().iter().any(has_layout), "memrefs without a layout", self.ends())?;
        self.require(self.holds_integers("shape"), "a shape of integers")?;
        let rank = self.module.shape(self.ty("result")).map(|shape| shape.len() as i64);
        let fits = matches!(*self.shape("shape"), [length] if rank.is_none_or(|rank| rank == length));
        self.require(fits, "a shape of rank one, with a size for each dimension of its result")
    }

    pub(super) fn permutation(&self) -> Result<()> {
        let module = self.module;
        let target = module.results(self.op).first().or(module.operands(self.op).last());
        let types =
            [module.operands(self.op).first(), target].map(|value| module.type_of(*value.expect("it has an operand")));
        let [source, target] = types.map(|ty| module.shape(ty).unwrap_or_default());
        let axes: Shape = match module.kind_of_attr(self.op, "permutation") {
            Some(AttrKind::AffineMap(map)) => map
                .results
                .iter()
                .map(|expr| if let AffineExpr::Dim(axis) = *expr { axis.into() } else { -1 })
                .collect(),
            _ => self.ints("permutation").into(),
        };
        self.require(are_distinct(&axes, source.len()), "a permutation that lists each dimension once")?;
        let permuted: Shape = axes.iter().map(|&axis| source[axis as usize]).collect();
        self.require_of(agree(&permuted, target), "a result with the permuted sizes", types)?;
        let is_view = matches!(module.role(self.op), Role::View(_));
        let Some(layout) = module.memref(types[0]).and_then(|memref| module.strided(memref)).filter(|_| is_view) else {
            return self.require(!is_view, "a source with a strided layout");
        };
        let strides = axes.iter().map(|&axis| layout.strides[axis as usize]).collect();
        self.same_storage()?;
        self.require_layout(&Strided { strides, ..layout }, target)
    }

    pub(super) fn concat(&self) -> Result<()> {
        let (module, result, inputs) = (self.module, self.shape("result"), self.groups.named("inputs"));
        let axis = module.int_attr(self.op, "dim").unwrap_or(0) as usize;
        self.require(axis < result.len() && !inputs.is_empty(), "at least one input, and a `dim` below their rank")?;
        let mut total = 0;
        for &input in inputs {
            let types = [module.type_of(input), self.ty("result")];
            let mut shape = Shape::from_slice(module.shape(types[0]).unwrap_or_default());
            total = Strided::sum(total, shape.get_mut(axis).map_or(0, |size| std::mem::replace(size, DYNAMIC)));
            self.same_elements(types)?;
            self.require_of(agree(&shape, result), "equal sizes in all other dimensions", types)?;
        }
        self.require(agree(&[total], &[result[axis]]), "a result whose size in `dim` is the sum of its inputs'")
    }

    pub(super) fn generate(&self) -> Result<()> {
        self.takes(0, self.shape("result").len(), &[])?;
        self.gives(0, &[self.module.element_type(self.ty("result"))])
    }

    pub(super) fn pad(&self) -> Result<()> {
        let padding =
            self.ints("static_low").iter().zip(self.ints("static_high")).map(|(&low, &high)| Strided::sum(low, high));
        let padded: Shape =
            padding.zip(self.shape("source")).map(|(padding, &size)| Strided::sum(padding, size)).collect();
        self.same_elements(self.ends())?;
        self.require_of(agree(&padded, self.shape("result")), "a result of the padded sizes", self.ends())
    }

    /// `packed` has a slice of `whole` for each row of the indices, which give its position on the axes in `attr`.
    pub(super) fn indexed(&self, attr: &str, whole: &str, packed: &str) -> Result<()> {
        let (axes, types) = (self.ints(attr), [self.ty(whole), self.ty(packed)]);
        self.axes(attr, whole)?;
        self.same_elements(types)?;
        self.require(!axes.is_empty() && axes.is_sorted(), &format!("one or more `{attr}`, in rising order"))?;
        let rows = self.shape("indices").strip_suffix(&[axes.len() as i64]).filter(|_| self.holds_integers("indices"));
        let rows = rows.ok_or_else(|| self.error(format_args!("needs rows of one integer for each of `{attr}`")))?;
        let fits = |indexed: Option<i64>| {
            let size = |(&size, axis)| if axes.contains(&axis) { indexed } else { Some(size) };
            let slice = self.shape(whole).iter().zip(0..).filter_map(size);
            rows.iter().copied().chain(slice).eq(self.shape(packed).iter().copied())
        };
        self.require_of(fits(Some(1)) || fits(None), "one slice for each row of its indices", types)
    }
}
