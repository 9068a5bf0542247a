//! The ops of a probe that show a buffer in another way.

use super::buffers::stated;
use super::probe::{Buffer, Made, Probe, Shape};

/// The offsets, the sizes and the strides, each a number or a value.
pub(super) type Part = [Vec<String>; 3];

/// The reassociation of `rank` axes in which this one and the next are a group.
fn groups(rank: usize, joined: usize) -> String {
    let group = |axis: usize| if axis == joined { format!("[{axis}, {}]", axis + 1) } else { format!("[{axis}]") };
    Vec::from_iter((0..rank).filter(|&axis| axis != joined + 1).map(group)).join(", ")
}

impl Probe<'_> {
    /// No op is made if it has the type already.
    pub fn cast(&mut self, source: &Buffer, shape: Shape) -> Buffer {
        if source.shape == shape {
            return source.clone();
        }
        self.make(format!("memref.cast {} : {} to {shape}", source.name, source.shape), shape)
    }

    /// A cast that forgets sizes or, less often, one that claims them.
    pub fn recast(&mut self, source: &Buffer) -> Buffer {
        let claims: bool = source.shape.sizes.contains(&None) && self.tape.one_in(3);
        let size = |(axis, size): (usize, &Option<i64>)| claims.then(|| size.unwrap_or_else(|| self.extent(axis)));
        let shape: Shape = source.shape.with_sizes(source.shape.sizes.iter().enumerate().map(size).collect());
        let shape: Shape = shape.with_strides(shape.is_strided || self.tape.one_in(2));
        self.make(format!("memref.cast {} : {} to {shape}", source.name, source.shape), shape)
    }

    /// It may reach outside the source. Without `has_values` it has only numbers.
    pub fn part(&mut self, source: &Buffer, has_values: bool) -> Part {
        let mut part: Part = Part::default();
        for (axis, &size) in source.shape.sizes.iter().enumerate() {
            let (offset, stride) = (i64::from(self.tape.one_in(3)), 1 + i64::from(self.tape.one_in(4)));
            let room: i64 = size.map_or(2, |size| (size - offset + stride - 1) / stride);
            let extent: String = match self.tape.below(if has_values { 5 } else { 3 }) {
                0 => room.min(1).to_string(),
                1 => room.min(2).to_string(),
                2 => room.to_string(),
                3 => self.integer("index", 0),
                _ => self.dim(source, axis),
            };
            let offset: String =
                if has_values && self.tape.one_in(6) { self.integer("index", 0) } else { offset.to_string() };
            part.iter_mut().zip([offset, extent, stride.to_string()]).for_each(|(list, item)| list.push(item));
        }
        part
    }

    pub fn any_slice(&mut self, source: &Buffer) -> Buffer {
        let part: Part = self.part(source, true);
        self.slice(source, &part, false)
    }

    /// With `is_reduced`, a first axis of size one is dropped.
    pub fn slice(&mut self, source: &Buffer, part: &Part, is_reduced: bool) -> Buffer {
        let Buffer { name, shape } = self.cast(source, source.shape.with_strides(true));
        let dropped: usize = usize::from(is_reduced && part[1].first().is_some_and(|size| size == "1"));
        let (slice, [offsets, sizes, strides]) =
            (shape.with_sizes(stated(&part[1][dropped..])), part.each_ref().map(|list| list.join(", ")));
        self.make(format!("memref.subview {name}[{offsets}] [{sizes}] [{strides}] : {shape} to {slice}"), slice)
    }

    pub fn reinterpreted(&mut self, Buffer { name, shape }: &Buffer, [offsets, sizes, strides]: &Part) -> Buffer {
        let mut value =
            |extent: &String| extent.parse().map_or(extent.clone(), |number| self.constant(number, "index"));
        let (offset, strides) =
            (value(offsets.first().unwrap_or(&"0".into())), Vec::from_iter(strides.iter().map(value)).join(", "));
        let (seen, sizes) = (shape.with_sizes(stated(sizes)).with_strides(true), sizes.join(", "));
        let layout: String = format!("offset: [{offset}], sizes: [{sizes}], strides: [{strides}]");
        self.make(format!("memref.reinterpret_cast {name} to {layout} : {shape} to {seen}"), seen)
    }

    /// Joins two axes, if it has two.
    pub fn collapsed(&mut self, source: &Buffer) -> Buffer {
        let Buffer { name, shape } = source;
        if shape.rank() < 2 {
            return source.clone();
        }
        let (axis, mut flat) = (self.tape.below(shape.rank() - 1), shape.clone());
        flat.sizes[axis] = flat.sizes.remove(axis + 1).zip(flat.sizes[axis]).and_then(|(a, b)| a.checked_mul(b));
        self.make(format!("memref.collapse_shape {name} [{}] : {shape} into {flat}", groups(shape.rank(), axis)), flat)
    }

    /// The source has an axis.
    pub fn any_expansion(&mut self, source: &Buffer) -> Buffer {
        let (axis, mut extents) = (self.tape.below(source.shape.rank()), self.extents(source));
        let factor: i64 = self.tape.pick(&[2, 1, 3]);
        let [rest, factor] = match source.shape.sizes[axis] {
            Some(size) if size % factor == 0 => [size / factor, factor].map(|size| size.to_string()),
            Some(size) => [size, 1].map(|size| size.to_string()),
            None => {
                let divisor: String = self.constant(factor, "index");
                [self.binary("arith.divui", &extents[axis], &divisor, "index"), factor.to_string()]
            }
        };
        extents[axis] = rest;
        extents.insert(axis + self.tape.below(2), factor);
        self.expanded(source, axis, &extents)
    }

    /// Splits an axis in two.
    pub fn expanded(&mut self, Buffer { name, shape }: &Buffer, axis: usize, extents: &[String]) -> Buffer {
        let (wide, groups, sizes) =
            (shape.with_sizes(stated(extents)), groups(extents.len(), axis), extents.join(", "));
        self.make(format!("memref.expand_shape {name} [{groups}] output_shape [{sizes}] : {shape} into {wide}"), wide)
    }

    pub fn transposed(&mut self, source: &Buffer) -> Buffer {
        let Buffer { name, shape } = self.cast(source, source.shape.with_strides(true));
        let mut order: Vec<usize> = (0..shape.rank()).collect();
        let axes = |order: &[usize]| Vec::from_iter(order.iter().map(|axis| format!("d{axis}"))).join(", ");
        let before: String = axes(&order);
        match self.tape.below(4) {
            0 | 1 => order.reverse(),
            2 => order.rotate_left(shape.rank().min(1)),
            _ => {}
        }
        let turned: Shape = shape.with_sizes(order.iter().map(|&axis| shape.sizes[axis]).collect());
        self.make(format!("memref.transpose {name} ({before}) -> ({}) : {shape} to {turned}", axes(&order)), turned)
    }

    pub fn aligned(&mut self, Buffer { name, shape }: &Buffer) -> Buffer {
        self.make(format!("memref.assume_alignment {name}, 1 : {shape}"), shape.clone())
    }

    pub fn in_other_space(&mut self, Buffer { name, shape }: &Buffer) -> Buffer {
        let mut moved: Shape = shape.clone();
        moved.elements.space = shape.elements.space.xor(Some("1"));
        self.make(format!("memref.memory_space_cast {name} : {shape} to {moved}"), moved)
    }

    pub fn round_trip(&mut self, Buffer { name, shape }: &Buffer) -> Buffer {
        let ty = format!("tensor<{}>", shape.dimensions());
        let tensor = self.value(format!("bufferization.to_tensor {name} restrict : {shape} to {ty}"));
        self.make(format!("bufferization.to_buffer {tensor} read_only : {ty} to {shape}"), shape.clone())
    }

    pub fn metadata(&mut self, Buffer { name, shape }: &Buffer) -> Vec<Made> {
        let mut results: Vec<Made> =
            vec![Made::Buffer(Buffer { name: self.name(), shape: shape.with_sizes(Vec::new()).with_strides(false) })];
        results.extend((0..1 + 2 * shape.rank()).map(|_| Made::Scalar(self.name(), "index")));
        let (names, types) = super::probe::lists(&results);
        self.lines.push(format!("{names} = memref.extract_strided_metadata {name} : {shape} -> {types}"));
        results
    }
}
