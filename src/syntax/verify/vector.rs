//! Ops of the `vector` dialect.

use super::checker::Checker;
use super::shaped::{are_distinct, without};
use crate::diagnostic::Result;
use crate::ir::{AffineExpr, DYNAMIC, Shape};

/// A position or a lane whose value is poison.
const POISON: i64 = -1;

impl Checker<'_> {
    pub(super) fn transfer(&self) -> Result<()> {
        let (module, rank, lanes) = (self.module, self.shape("base").len(), self.shape("vector"));
        let map = module.attr(self.op, "permutation_map").and_then(|attr| module.as_map(attr));
        let inner = module.shape(module.element_type(self.ty("base"))).map_or(0, <[i64]>::len);
        let map = map.filter(|map| {
            (map.dims as usize, map.symbols, map.results.len() + inner) == (rank, 0, lanes.len())
                && map.results.len() == module.array_attr(self.op, "in_bounds").len()
        });
        let moving = |(expr, &size): (&AffineExpr, &i64)| match *expr {
            AffineExpr::Dim(axis) => Some((axis.into(), size)),
            AffineExpr::Constant(0) => None,
            _ => Some((-1, size)),
        };
        let (axes, mut sizes): (Shape, Shape) =
            map.iter().flat_map(|map| &map.results).zip(lanes).filter_map(moving).unzip();
        self.require(
            map.is_some() && are_distinct(&axes, rank),
            "a `permutation_map` from its dimensions to the vector's, and an `in_bounds` for each result",
        )?;
        let Some(&mask) = self.groups.named("mask").first().filter(|_| !axes.is_empty()) else { return Ok(()) };
        // The releases differ on the order of a mask's dimensions.
        let mut bits = Shape::from_slice(self.shape("mask"));
        bits.sort_unstable();
        sizes.sort_unstable();
        self.require_of(bits == sizes, "a bit of the mask for each lane", [module.type_of(mask), self.ty("vector")])
    }

    /// The position picks the part out of the whole vector.
    pub(super) fn vector_position(&self, whole: &str, part: &str) -> Result<()> {
        let (types, position) = ([self.ty(whole), self.ty(part)], self.ints("static_position"));
        self.same_elements(types)?;
        let is_rest =
            |rest: &[i64]| rest == self.shape(part) || rest.iter().chain(self.shape(part)).all(|&size| size == 1);
        let fits = self.shape(whole).get(position.len()..).is_some_and(is_rest);
        self.require_of(fits, "a position for each dimension that the part lacks", types)?;
        let is_inside = |(&at, &size): (&i64, &i64)| at == DYNAMIC || (POISON..size).contains(&at);
        self.require(position.iter().zip(self.shape(whole)).all(is_inside), "a position inside the vector")
    }

    pub(super) fn broadcast(&self) -> Result<()> {
        let (source, result) = (self.shape("source"), self.shape("result"));
        let fits = source.len() <= result.len()
            && source.iter().rev().zip(result.iter().rev()).all(|(&from, &to)| from == to || from == 1);
        self.require_of(fits, "a source whose sizes are 1 or the last ones of its result", self.ends())
    }

    /// The last dimension is cut into lanes of another width.
    pub(super) fn lane_bits(&self) -> Result<()> {
        let [source, result] = ["source", "result"].map(|group| {
            let (&lanes, rows) = self.shape(group).split_last().unwrap_or((&1, &[]));
            (self.shape(group).len(), rows, i128::from(lanes) * i128::from(self.width(self.ty(group)).unwrap_or(64)))
        });
        self.require_of(source == result, "the same rows, of as many bits", self.ends())
    }

    pub(super) fn mask_sizes(&self) -> Result<()> {
        let (stated, lanes) = (self.ints("mask_dim_sizes"), self.shape("result"));
        let fits = stated.len() + self.module.operands(self.op).len() == lanes.len().max(1)
            && stated.iter().zip(lanes).all(|(size, &most)| (0..=most).contains(size));
        self.require(fits, "a size within each dimension of its result")
    }

    /// `part` lies in the last dimensions of `whole`, from `offsets` on.
    pub(super) fn strided_part(&self, whole: &str, part: &str) -> Result<()> {
        let (types, outer, inner) = ([self.ty(whole), self.ty(part)], self.shape(whole), self.shape(part));
        let [offsets, sizes, strides] = ["offsets", "sizes", "strides"].map(|attr| self.numbers(attr));
        let is_listed = match self.module.attr(self.op, "sizes") {
            Some(_) => {
                [offsets.len(), strides.len()] == [sizes.len(); 2]
                    && inner.starts_with(&sizes)
                    && outer.get(sizes.len()..) == inner.get(sizes.len()..)
            }
            None => offsets.len() == outer.len() && strides.len() == inner.len() && inner.len() <= outer.len(),
        };
        let extents = std::iter::repeat_n(&1, outer.len().saturating_sub(inner.len())).chain(inner);
        let is_inside = |((&at, &size), &extent): ((&i64, &i64), &i64)| (0..=size - extent).contains(&at);
        let fits = is_listed && offsets.iter().zip(outer).zip(extents).all(is_inside);
        self.same_elements(types)?;
        self.require_of(
            fits && strides.iter().all(|&stride| stride == 1),
            "a slice inside the vector, with strides of 1",
            types,
        )
    }

    pub(super) fn shuffle(&self) -> Result<()> {
        let [x, y, result] = ["x", "y", "result"].map(|group| self.shape(group).split_first().unwrap_or((&1, &[])));
        let (mask, rows) = (self.ints("mask"), x.0.saturating_add(*y.0));
        self.require(
            x.1 == y.1 && result == (&(mask.len() as i64), x.1),
            "rows of one shape, one for each of its mask",
        )?;
        self.require(mask.iter().all(|row| (POISON..rows).contains(row)), "a mask that picks rows of its operands")
    }

    pub(super) fn doubles(&self, half: &str, whole: &str) -> Result<()> {
        let (types, (&lanes, rows)) =
            ([self.ty(half), self.ty(whole)], self.shape(half).split_last().unwrap_or((&1, &[])));
        self.same_elements(types)?;
        let fits = self.shape(whole).split_last() == Some((&lanes.saturating_mul(2), rows));
        self.require_of(fits, "twice the lanes on one side", types)
    }

    /// `narrow` is `wide` without the axes in `attr`.
    pub(super) fn drops(&self, attr: &str, wide: &str, narrow: &str) -> Result<()> {
        let types = [self.ty(wide), self.ty(narrow)];
        self.axes(attr, wide)?;
        let fits = without(self.shape(wide), &self.numbers(attr))[..] == *self.shape(narrow);
        self.require_of(fits, &format!("equal sizes outside `{attr}`"), types)
    }

    pub(super) fn contract(&self) -> Result<()> {
        self.mapped(
            &self.module.operands(self.op)[..3],
            &self.stated_maps(),
            self.module.array_attr(self.op, "iterator_types").len(),
        )
    }
}
