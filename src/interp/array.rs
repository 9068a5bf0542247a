//! Tensors, vectors and memrefs, all as strided views of storage. Only a memref's storage is written
//! while it is shared.

use std::rc::Rc;

use super::fault::{FaultKind, Result, malformed};
use super::number::Element;
use super::storage::Storage;
use crate::ir::{DYNAMIC, List, Module, Shape, Type};

#[derive(Clone)]
pub(super) struct Array {
    pub storage: Rc<Storage>,
    pub element: Element,
    /// The byte at which offset zero lies. `memref.view` moves it.
    pub base: i64,
    /// If it comes from a `memref.view`, the bytes from `base` on that it must stay within.
    pub part: Option<u64>,
    pub offset: i64,
    pub sizes: Shape,
    pub strides: Shape,
    /// A bit for each of the open `Loans` that it was derived from.
    pub loans: u64,
}

/// What a type says about an array. Any number may be `DYNAMIC`.
#[derive(Clone)]
pub(super) struct Form {
    pub element: Element,
    /// None if unranked.
    pub sizes: Option<Shape>,
    /// The offset and strides of a ranked memref.
    pub layout: Option<(i64, Shape)>,
    pub is_row_major: bool,
}

/// A rectangular part of an array.
pub(super) struct Slice {
    pub offsets: Shape,
    pub sizes: Shape,
    pub strides: Shape,
}

pub(super) fn row_major(sizes: &[i64]) -> Shape {
    let mut strides = Shape::from_elem(1, sizes.len());
    for axis in (1..sizes.len()).rev() {
        strides[axis - 1] = strides[axis].saturating_mul(sizes[axis]);
    }
    strides
}

pub(super) fn count(sizes: &[i64]) -> i64 {
    sizes.iter().fold(1, |count, &size| count.saturating_mul(size))
}

/// Visits every index below `sizes`, in row-major order.
pub(super) fn each_index(sizes: &[i64], mut visit: impl FnMut(&[i64]) -> Result<()>) -> Result<()> {
    if sizes.iter().any(|&size| size <= 0) {
        return Ok(());
    }
    let mut index = vec![0; sizes.len()];
    loop {
        visit(&index)?;
        let Some(axis) = (0..sizes.len()).rfind(|&axis| index[axis] + 1 < sizes[axis]) else { return Ok(()) };
        index[axis] += 1;
        index[axis + 1..].fill(0);
    }
}

impl Form {
    pub fn of(module: &Module, ty: Type) -> Result<Form> {
        let memref = module.memref(ty).filter(|memref| memref.shape.is_some());
        let unstrided = || FaultKind::Unsupported.because(format!("the layout of `{}`", module.type_text(ty)));
        let layout = memref.map(|memref| module.strided(memref).ok_or_else(unstrided)).transpose()?;
        Ok(Form {
            element: Element::of(module, ty)?,
            sizes: module.shape(ty).map(Shape::from_slice),
            layout: layout.map(|strided| (strided.offset, strided.strides)),
            is_row_major: memref.is_some_and(|memref| memref.layout == crate::ir::Layout::Identity),
        })
    }

    pub fn ranked(&self) -> Result<&Shape> {
        self.sizes.as_ref().ok_or_else(malformed)
    }

    /// The stride of an axis of size one, and the layout of an empty array, never matter.
    pub fn admits(&self, array: &Array) -> Result<()> {
        let agree = |stated: i64, actual: i64| stated == DYNAMIC || stated == actual;
        let Some(sizes) = &self.sizes else { return Ok(()) };
        let fits = sizes.len() == array.sizes.len() && sizes.iter().zip(&array.sizes).all(|(&a, &b)| agree(a, b));
        FaultKind::InvalidCast.unless(fits, || format!("the sizes are {:?}, which the type excludes", array.sizes))?;
        let Some((offset, strides)) = self.layout.as_ref().filter(|_| array.count() > 0) else { return Ok(()) };
        let fits = agree(*offset, array.offset)
            && (0..sizes.len()).all(|axis| array.sizes[axis] == 1 || agree(strides[axis], array.strides[axis]))
            && (!self.is_row_major || array.is_contiguous());
        FaultKind::InvalidCast.unless(fits, || {
            format!("the offset is {} and the strides are {:?}, which the type excludes", array.offset, array.strides)
        })
    }
}

impl Array {
    pub fn dense(storage: Rc<Storage>, element: Element, sizes: &[i64]) -> Array {
        Array {
            storage,
            element,
            base: 0,
            part: None,
            offset: 0,
            sizes: sizes.into(),
            strides: row_major(sizes),
            loans: 0,
        }
    }

    pub fn count(&self) -> i64 {
        count(&self.sizes)
    }

    pub fn bytes(&self) -> u64 {
        (self.count() as u64).saturating_mul(self.element.bytes() as u64)
    }

    pub fn is_contiguous(&self) -> bool {
        let dense = row_major(&self.sizes);
        self.count() == 0 || (0..dense.len()).all(|axis| self.sizes[axis] == 1 || self.strides[axis] == dense[axis])
    }

    /// A write of all its elements at once has no one outcome if two are the same memory.
    pub fn check_distinct(&self) -> Result<()> {
        let repeats =
            self.count() > 0 && self.sizes.iter().zip(&self.strides).any(|(&size, &stride)| size > 1 && stride == 0);
        FaultKind::Race.unless(!repeats, || "the elements that are written share their memory, by a stride of 0".into())
    }

    /// The byte at which an element lies, for an index that is known to be in bounds.
    pub fn address(&self, index: &[i64]) -> usize {
        let position = self.offset + index.iter().zip(&self.strides).map(|(at, stride)| at * stride).sum::<i64>();
        (self.base + position * self.element.bytes() as i64) as usize
    }

    pub fn contains(&self, index: &[i64]) -> bool {
        index.len() == self.sizes.len() && index.iter().zip(&self.sizes).all(|(at, &size)| (0..size).contains(at))
    }

    pub fn locate(&self, index: &[i64]) -> Result<usize> {
        let outside = || format!("index {index:?} is outside sizes {:?}", self.sizes);
        FaultKind::OutOfBounds.unless(self.contains(index), outside)?;
        Ok(self.address(index))
    }

    /// Checks a view whose numbers the program gave, so that `address` stays inside the storage.
    pub fn within_storage(self) -> Result<Array> {
        FaultKind::OutOfBounds
            .unless(self.sizes.iter().all(|&size| size >= 0), || format!("sizes {:?} are negative", self.sizes))?;
        let (mut low, mut high, bytes) = (i128::from(self.offset), i128::from(self.offset), self.element.bytes());
        for (&size, &stride) in self.sizes.iter().zip(&self.strides) {
            let reach = i128::from(size - 1) * i128::from(stride);
            (low, high) = (low.saturating_add(reach.min(0)), high.saturating_add(reach.max(0)));
        }
        let [low, high] = [low, high.saturating_add(1)]
            .map(|position| position.saturating_mul(bytes as i128).saturating_add(self.base.into()));
        let size = self.storage.size;
        let outside = || format!("the view covers bytes {low} to {high} of a buffer of {size}");
        FaultKind::OutOfBounds.unless(self.count() == 0 || (low >= 0 && high <= size as i128), outside)?;
        if let Some(part) = self.part.filter(|_| self.count() > 0) {
            let (start, end) = (i128::from(self.base), i128::from(self.base) + i128::from(part));
            FaultKind::OutOfBounds.unless(start <= low && high <= end, || {
                format!("the view covers bytes {low} to {high}, and its part of the buffer is {start} to {end}")
            })?;
        }
        Ok(self)
    }

    pub fn slice(&self, slice: &Slice) -> Result<Array> {
        let Slice { offsets, sizes, strides } = slice;
        if [offsets, sizes, strides].iter().any(|list| list.len() != self.sizes.len()) {
            return Err(malformed());
        }
        let mut part = Array { sizes: sizes.clone(), ..self.clone() };
        for (axis, &whole) in self.sizes.iter().enumerate() {
            let (first, size, step) = (offsets[axis], sizes[axis], strides[axis]);
            let last = first.saturating_add(size.saturating_sub(1).saturating_mul(step));
            let inside = match size {
                0 => (0..=whole).contains(&first),
                _ => size > 0 && (0..whole).contains(&first) && (0..whole).contains(&last),
            };
            FaultKind::OutOfBounds.unless(inside, || {
                format!("the slice {offsets:?} {sizes:?} {strides:?} is outside sizes {:?}", self.sizes)
            })?;
            part.offset = part.offset.wrapping_add(first.wrapping_mul(self.strides[axis]));
            part.strides[axis] = step.wrapping_mul(self.strides[axis]);
        }
        Ok(part)
    }

    /// The view whose axes are these of `self`.
    pub fn with_axes(&self, axes: &[usize]) -> Array {
        let pick = |list: &Shape| axes.iter().map(|&axis| list[axis]).collect();
        Array { sizes: pick(&self.sizes), strides: pick(&self.strides), ..self.clone() }
    }

    /// Drops axes of size one until the sizes are `wanted`, where `DYNAMIC` matches any. `stated`
    /// are the sizes as the op wrote them: an axis that is dynamic there is never dropped.
    pub fn reduced(self, stated: &[i64], wanted: &[i64]) -> Result<Array> {
        if wanted.len() == self.sizes.len() {
            return Ok(self);
        }
        let mut kept = List::new();
        for (axis, &size) in stated.iter().enumerate() {
            match wanted.get(kept.len()) {
                Some(&next) if next == size || size != 1 => kept.push(axis),
                _ if size == 1 => {}
                _ => return Err(malformed()),
            }
        }
        Ok(self.with_axes(&kept))
    }
}
