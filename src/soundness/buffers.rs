//! The buffers of a probe.

use super::integers::is_float;
use super::probe::{Buffer, Made, Probe, Purpose, Shape};

/// A static size is at most this.
const LARGEST_EXTENT: i64 = 4097;

/// Makes a buffer of a rank, from operands of a depth.
type Maker = fn(&mut Probe, usize, usize) -> Buffer;

/// The first four need no other buffer.
const MAKERS: [(Maker, usize, &str); 13] = [
    (|probe, rank, _| probe.param(rank), 4, "(arg"),
    (|probe, rank, depth| probe.new_buffer(rank, depth), 4, "\"arith.|(alloc"),
    (|probe, rank, _| probe.any_global(rank), 1, "(global"),
    (|probe, rank, _| probe.earlier(rank), 1, "first-result"),
    (|probe, rank, depth| probe.on(rank, depth, Probe::recast), 2, ""),
    (|probe, rank, depth| probe.on(rank, depth, Probe::doubled), 2, "donor"),
    (|probe, rank, depth| probe.on(rank, depth, Probe::any_slice), 2, "(view"),
    (|probe, rank, depth| probe.reshaped(rank, depth), 1, "(product"),
    (|probe, rank, depth| probe.either(rank, depth), 1, "is-sometimes-owned"),
    (|probe, rank, depth| probe.on(rank, depth, Probe::cloned), 1, ""),
    (|probe, rank, depth| probe.on(rank, depth, Probe::aligned), 1, ""),
    (|probe, rank, depth| probe.on(rank, depth, Probe::transposed), 1, ""),
    (|probe, rank, depth| probe.with_temporary(rank, depth), 1, "temporaries"),
];

/// Those of the extents that are numbers.
pub(super) fn stated(extents: &[String]) -> Vec<Option<i64>> {
    extents.iter().map(|extent| extent.parse().ok()).collect()
}

fn dynamic(extents: &[String]) -> String {
    Vec::from_iter(extents.iter().map(String::as_str).filter(|extent| extent.starts_with('%'))).join(", ")
}

impl Probe<'_> {
    /// If the probe has contents, all the elements have been written.
    pub fn buffer(&mut self, rank: usize, depth: usize) -> Buffer {
        let make = self.choose(if depth == 0 { &MAKERS[..4] } else { &MAKERS });
        let buffer = make(self, rank, depth.saturating_sub(1));
        self.buffers.push(buffer.clone());
        buffer
    }

    fn on(&mut self, rank: usize, depth: usize, op: fn(&mut Self, &Buffer) -> Buffer) -> Buffer {
        let source: Buffer = self.buffer(rank, depth);
        op(self, &source)
    }

    pub fn rank(&mut self) -> usize {
        self.choose(&[(1, 20, ""), (2, 16, ""), (3, 3, "(rank"), (0, 1, "(rank"), (4, 1, "(rank")])
    }

    /// Only the first axis may be long, so that a run stays short.
    pub fn extent(&mut self, axis: usize) -> i64 {
        let limits = self.hints.numbers.iter().flat_map(|&number| [number, number / 4]);
        let limits: Vec<i64> = limits.filter(|size| (5..=LARGEST_EXTENT).contains(size)).collect();
        match axis == 0 && !limits.is_empty() && self.tape.one_in(3) {
            true => self.tape.pick(&limits),
            false => self.choose(&[(2, 6, ""), (3, 6, ""), (4, 5, ""), (1, 3, ""), (5, 2, ""), (6, 2, ""), (0, 1, "")]),
        }
    }

    /// Whether the next axis has a static size.
    pub fn is_static(&mut self) -> bool {
        self.choose(&[(true, 1, "element-count|-bytes|touched-|(shape (|(size "), (false, 1, "(dim")])
    }

    pub fn dense(&self, sizes: Vec<Option<i64>>) -> Shape {
        Shape { sizes, is_strided: false, elements: self.elements }
    }

    pub fn make(&mut self, op: String, shape: Shape) -> Buffer {
        Buffer { name: self.value(op), shape }
    }

    pub fn param(&mut self, rank: usize) -> Buffer {
        let sizes: Vec<Option<i64>> = (0..rank).map(|axis| self.is_static().then(|| self.extent(axis))).collect();
        let is_strided: bool = self.choose(&[(false, 6, ""), (true, 1, "-layout|disagreement")]);
        self.param_of(self.dense(sizes).with_strides(is_strided))
    }

    pub fn param_of(&mut self, shape: Shape) -> Buffer {
        let param = Buffer { name: self.name(), shape };
        self.params.push(Made::Buffer(param.clone()));
        param
    }

    fn earlier(&mut self, rank: usize) -> Buffer {
        let last = self.buffers.iter().rfind(|buffer| buffer.shape.rank() == rank).cloned();
        last.unwrap_or_else(|| self.param(rank))
    }

    fn any_global(&mut self, rank: usize) -> Buffer {
        let sizes: Vec<Option<i64>> = (0..rank).map(|axis| Some(self.extent(axis))).collect();
        self.global(sizes)
    }

    pub fn global(&mut self, sizes: Vec<Option<i64>>) -> Buffer {
        let (shape, number) = (self.dense(sizes), self.preamble.len());
        let (kind, point) = (self.tape.pick(&["constant ", ""]), if is_float(self.elements.ty) { ".5" } else { "" });
        self.preamble
            .push(format!("memref.global \"private\" {kind}@g{number} : {shape} = dense<{}{point}>\n", number + 70));
        self.make(format!("memref.get_global @g{number} : {shape}"), shape)
    }

    fn new_buffer(&mut self, rank: usize, depth: usize) -> Buffer {
        let extent =
            |axis: usize| if self.is_static() { self.extent(axis).to_string() } else { self.integer("index", depth) };
        let extents: Vec<String> = (0..rank).map(extent).collect();
        self.filled(&extents)
    }

    /// Each extent is a number or a value.
    fn alloc(&mut self, extents: &[String], shape: Shape) -> Buffer {
        self.make(format!("memref.alloc({}) : {shape}", dynamic(extents)), shape)
    }

    pub fn filled(&mut self, extents: &[String]) -> Buffer {
        let buffer: Buffer = self.alloc(extents, self.dense(stated(extents)));
        if self.has_contents() && self.tape.all_but_one_in(4) {
            self.scramble(&buffer);
        } else if self.has_contents() {
            let element: String = self.constant(20 + self.lines.len() as i64, self.elements.ty);
            self.fill(&buffer, &element);
        }
        buffer
    }

    fn fill(&mut self, Buffer { name, shape }: &Buffer, element: &str) {
        self.lines.push(format!("linalg.fill ins({element} : {}) outs({name} : {shape})", shape.elements.ty));
    }

    /// Gives the elements values that differ and use all their bits, so that a convention cannot move or cut them unseen.
    fn scramble(&mut self, Buffer { name, shape }: &Buffer) {
        let (ty, axes) =
            (shape.elements.ty, Vec::from_iter((0..shape.rank()).map(|axis| format!("d{axis}"))).join(", "));
        let (kinds, old) = (vec!["\"parallel\""; shape.rank()].join(", "), self.name());
        let traits: String = format!("indexing_maps = [affine_map<({axes}) -> ({axes})>], iterator_types = [{kinds}]");
        self.lines
            .extend([format!("linalg.generic {{{traits}}} outs({name} : {shape}) {{"), format!("^bb0({old}: {ty}):")]);
        let start: usize = self.lines.len();
        let mut hash: String = self.constant(1 + start as i64, "index");
        let factor: String = self.constant(if is_float(ty) { 7 } else { 6_364_136_223_846_793_005 }, "index");
        for axis in 0..shape.rank() {
            let position: String = self.value(format!("linalg.index {axis} : index"));
            let sum: String = self.binary("arith.addi", &hash, &position, "index");
            hash = self.binary("arith.muli", &sum, &factor, "index");
        }
        let mut element: String =
            self.value(format!("arith.index_cast {hash} : index to {}", if is_float(ty) { "i32" } else { ty }));
        if is_float(ty) {
            let whole: String = self.value(format!("arith.sitofp {element} : i32 to {ty}"));
            element = self.value(format!("math.sqrt {whole} : {ty}"));
        }
        self.lines.push(format!("linalg.yield {element} : {ty}"));
        self.lines[start..].iter_mut().for_each(|line| line.insert_str(0, "  "));
        self.lines.push("}".into());
    }

    pub fn dim(&mut self, Buffer { name, shape }: &Buffer, axis: usize) -> String {
        let axis = self.constant(axis as i64, "index");
        self.value(format!("memref.dim {name}, {axis} : {shape}"))
    }

    /// Per axis, a number or a value.
    pub fn extents(&mut self, buffer: &Buffer) -> Vec<String> {
        let extent =
            |(axis, size): (usize, &Option<i64>)| size.map_or_else(|| self.dim(buffer, axis), |size| size.to_string());
        buffer.shape.sizes.iter().enumerate().map(extent).collect()
    }

    fn alloc_like(&mut self, like: &Buffer) -> Buffer {
        let extents: Vec<String> = self.extents(like);
        self.alloc(&extents, like.shape.with_strides(false))
    }

    /// A new buffer with twice each element.
    pub fn doubled(&mut self, source: &Buffer) -> Buffer {
        let sum: Buffer = self.alloc_like(source);
        self.double_into(source, &sum);
        sum
    }

    pub fn double_into(&mut self, Buffer { name, shape }: &Buffer, sum: &Buffer) {
        if self.has_contents() {
            self.lines
                .push(format!("linalg.add ins({name}, {name} : {shape}, {shape}) outs({} : {})", sum.name, sum.shape));
        }
    }

    pub fn load(&mut self, Buffer { name, shape }: &Buffer, indices: &[i64]) -> String {
        let indices: Vec<String> = indices.iter().map(|&index| self.constant(index, "index")).collect();
        self.value(format!("memref.load {name}[{}] : {shape}", indices.join(", ")))
    }

    /// A new buffer of these sizes, all of whose elements are this one.
    pub fn spread(&mut self, element: &str, like: &Buffer) -> Buffer {
        let buffer: Buffer = self.alloc_like(like);
        self.fill(&buffer, element);
        buffer
    }

    fn with_temporary(&mut self, rank: usize, depth: usize) -> Buffer {
        if self.purpose == Purpose::Audit {
            return self.param(rank);
        }
        let (temporary, like) = (self.on(2, depth, Probe::doubled), self.buffer(rank, 0));
        let element: String = self.load(&temporary, &[0, 0]);
        self.spread(&element, &like)
    }

    fn reshaped(&mut self, rank: usize, depth: usize) -> Buffer {
        let is_expanded: bool = rank > 1 && self.tape.one_in(2);
        let source: Buffer = self.buffer(if is_expanded { rank - 1 } else { rank + usize::from(rank > 0) }, depth);
        let source: Buffer = if source.shape.is_strided { self.doubled(&source) } else { source };
        if is_expanded { self.any_expansion(&source) } else { self.collapsed(&source) }
    }

    fn either(&mut self, rank: usize, depth: usize) -> Buffer {
        let [a, b] = [depth, 0].map(|depth| self.buffer(rank, depth));
        let sizes = a.shape.sizes.iter().zip(&b.shape.sizes).map(|(a, b)| a.filter(|_| a == b)).collect();
        let shape = a.shape.with_sizes(sizes).with_strides(a.shape.is_strided || b.shape.is_strided);
        let ([a, b], condition) = ([a, b].map(|arm| self.cast(&arm, shape.clone()).name), self.scalar_param("i1"));
        self.make(format!("arith.select {condition}, {a}, {b} : {shape}"), shape)
    }

    pub fn cloned(&mut self, Buffer { name, shape }: &Buffer) -> Buffer {
        self.make(format!("bufferization.clone {name} : {shape} to {shape}"), shape.clone())
    }

    pub fn reallocated(&mut self, Buffer { name, shape }: &Buffer, size: &str) -> Buffer {
        let grown: Shape = shape.with_sizes(vec![None]);
        self.make(format!("memref.realloc {name}({size}) : {shape} to {grown}"), grown)
    }

    /// `memref.view`, of a buffer of bytes.
    pub fn bytes_as(&mut self, Buffer { name, shape }: &Buffer, shift: &str, extents: &[String]) -> Buffer {
        let seen: Shape = shape.with_sizes(stated(extents));
        self.make(format!("memref.view {name}[{shift}][{}] : {shape} to {seen}", dynamic(extents)), seen)
    }
}
