//! The buffers of a probe.

use super::probe::{Buffer, Probe, Shape};

/// Makes a buffer of a rank, from operands of a depth.
type Maker = fn(&mut Probe, usize, usize) -> Buffer;

/// The first four need no other buffer.
const MAKERS: [(Maker, usize, &str); 13] = [
    (|probe, rank, _| probe.param(rank), 4, "(arg"),
    (|probe, rank, depth| probe.filled(rank, depth), 4, "\"arith."),
    (|probe, rank, _| probe.global(rank), 1, "(global"),
    (|probe, rank, _| probe.earlier(rank), 1, "first-result"),
    (|probe, rank, depth| probe.loosened(rank, depth), 2, "(cast|(dim"),
    (|probe, rank, depth| probe.sum(rank, depth), 2, "in-place"),
    (|probe, rank, depth| probe.slice(rank, depth), 2, "(view"),
    (|probe, rank, depth| probe.reshaped(rank, depth), 1, "(product"),
    (|probe, rank, depth| probe.either(rank, depth), 1, "is-sometimes-owned|arith.select|(dim"),
    (|probe, rank, depth| probe.cloned(rank, depth), 1, "bufferization.clone"),
    (|probe, rank, depth| probe.aligned(rank, depth), 1, "memref.assume_alignment|(dim"),
    (|probe, rank, depth| probe.round_trip(rank, depth), 1, "(to_"),
    (|probe, rank, depth| probe.with_temporary(rank, depth), 1, "temporaries"),
];

impl Probe<'_> {
    /// A buffer of rank one or two whose elements have all been written.
    pub fn buffer(&mut self, rank: usize, depth: usize) -> Buffer {
        let make = self.choose(if depth == 0 { &MAKERS[..4] } else { &MAKERS });
        let buffer = make(self, rank, depth.saturating_sub(1));
        self.buffers.push(buffer.clone());
        buffer
    }

    pub fn extent(&mut self) -> i64 {
        self.tape.pick(&[4, 2, 3, 6])
    }

    fn make(&mut self, op: String, shape: Shape) -> Buffer {
        Buffer { name: self.value(op), shape }
    }

    pub fn param(&mut self, rank: usize) -> Buffer {
        let sizes = (0..rank).map(|_| (!self.tape.one_in(2)).then(|| self.extent())).collect();
        let shape = Shape { sizes, is_strided: self.choose(&[(false, 8, ""), (true, 1, "layout")]) };
        let param = Buffer { name: self.name(), shape };
        self.buffer_params.push(param.clone());
        param
    }

    fn earlier(&mut self, rank: usize) -> Buffer {
        let last = self.buffers.iter().rfind(|buffer| buffer.shape.sizes.len() == rank).cloned();
        last.unwrap_or_else(|| self.param(rank))
    }

    fn global(&mut self, rank: usize) -> Buffer {
        let (shape, number) = (Shape::dense((0..rank).map(|_| Some(self.extent())).collect()), self.globals.len());
        let kind = self.tape.pick(&["constant ", ""]);
        self.globals.push(format!("memref.global \"private\" {kind}@g{number} : {shape} = dense<{}>\n", number + 70));
        self.make(format!("memref.get_global @g{number} : {shape}"), shape)
    }

    fn filled(&mut self, rank: usize, depth: usize) -> Buffer {
        let is_dynamic = |probe: &mut Probe| probe.choose(&[(false, 1, ""), (true, 1, "\"arith.")]);
        let shape = Shape::dense((0..rank).map(|_| (!is_dynamic(self)).then(|| self.extent())).collect());
        let dynamic = shape.sizes.iter().filter(|size| size.is_none());
        let sizes: Vec<String> = dynamic.map(|_| self.integer("index", depth)).collect();
        let buffer = self.make(format!("memref.alloc({}) : {shape}", sizes.join(", ")), shape);
        let element = self.value(format!("arith.constant {} : i32", 20 + self.lines.len()));
        self.fill(&buffer, &element);
        buffer
    }

    fn fill(&mut self, Buffer { name, shape }: &Buffer, element: &str) {
        self.lines.push(format!("linalg.fill ins({element} : i32) outs({name} : {shape})"));
    }

    pub fn dim(&mut self, Buffer { name, shape }: &Buffer, axis: usize) -> String {
        let axis = self.value(format!("arith.constant {axis} : index"));
        self.value(format!("memref.dim {name}, {axis} : {shape}"))
    }

    /// Per axis, a number or a value.
    pub fn extents(&mut self, buffer: &Buffer) -> Vec<String> {
        let extent =
            |(axis, size): (usize, &Option<i64>)| size.map_or_else(|| self.dim(buffer, axis), |size| size.to_string());
        buffer.shape.sizes.iter().enumerate().map(extent).collect()
    }

    fn alloc_like(&mut self, like: &Buffer) -> Buffer {
        let sizes: Vec<String> = self.extents(like).into_iter().filter(|size| size.starts_with('%')).collect();
        let shape = Shape::dense(like.shape.sizes.clone());
        self.make(format!("memref.alloc({}) : {shape}", sizes.join(", ")), shape)
    }

    /// A new buffer with twice each element.
    pub fn doubled(&mut self, source: &Buffer) -> Buffer {
        let (Buffer { name, shape }, sum) = (source, self.alloc_like(source));
        self.lines
            .push(format!("linalg.add ins({name}, {name} : {shape}, {shape}) outs({} : {})", sum.name, sum.shape));
        sum
    }

    fn sum(&mut self, rank: usize, depth: usize) -> Buffer {
        let source = self.buffer(rank, depth);
        self.doubled(&source)
    }

    pub fn first_element(&mut self, Buffer { name, shape }: &Buffer) -> String {
        let zero = self.value("arith.constant 0 : index".into());
        self.value(format!("memref.load {name}[{}] : {shape}", vec![zero; shape.sizes.len()].join(", ")))
    }

    fn with_temporary(&mut self, rank: usize, depth: usize) -> Buffer {
        let (temporary, like) = (self.sum(2, depth), self.buffer(rank, 0));
        let (element, buffer) = (self.first_element(&temporary), self.alloc_like(&like));
        self.fill(&buffer, &element);
        buffer
    }

    pub fn cast(&mut self, source: Buffer, shape: Shape) -> Buffer {
        if source.shape == shape {
            return source;
        }
        self.make(format!("memref.cast {} : {} to {shape}", source.name, source.shape), shape)
    }

    fn loosened(&mut self, rank: usize, depth: usize) -> Buffer {
        let source = self.buffer(rank, depth);
        let is_strided = source.shape.is_strided || self.tape.one_in(2);
        self.cast(source, Shape { sizes: vec![None; rank], is_strided })
    }

    fn slice(&mut self, rank: usize, depth: usize) -> Buffer {
        let source = self.buffer(rank, depth);
        let Buffer { name, shape } = self.cast(source.clone(), Shape { is_strided: true, ..source.shape });
        let sizes: Vec<Option<i64>> = (0..rank).map(|_| self.tape.pick(&[Some(2), Some(1), None])).collect();
        let extent = |size: &Option<i64>| size.map_or_else(|| self.integer("index", 0), |size| size.to_string());
        let extents = Vec::from_iter(sizes.iter().map(extent)).join(", ");
        let [offsets, steps] =
            [["0", "1"], ["1", "2"]].map(|both| vec![both[usize::from(self.tape.one_in(3))]; rank].join(", "));
        let part = Shape { sizes, is_strided: true };
        self.make(format!("memref.subview {name}[{offsets}] [{extents}] [{steps}] : {shape} to {part}"), part)
    }

    /// One of the identity layout.
    fn dense(&mut self, rank: usize, depth: usize) -> Buffer {
        let buffer = self.buffer(rank, depth);
        if buffer.shape.is_strided { self.doubled(&buffer) } else { buffer }
    }

    fn reshaped(&mut self, rank: usize, depth: usize) -> Buffer {
        let source = self.dense(3 - rank, depth);
        let Buffer { name, shape } = &source;
        if rank == 1 {
            let flat = Shape::dense(vec![shape.sizes.iter().copied().product()]);
            return self.make(format!("memref.collapse_shape {name} [[0, 1]] : {shape} into {flat}"), flat);
        }
        let (row, size) = (Shape::dense(vec![Some(1), shape.sizes[0]]), self.extents(&source).concat());
        self.make(format!("memref.expand_shape {name} [[0, 1]] output_shape [1, {size}] : {shape} into {row}"), row)
    }

    fn either(&mut self, rank: usize, depth: usize) -> Buffer {
        let [a, b] = [depth, 0].map(|depth| self.buffer(rank, depth));
        let sizes = a.shape.sizes.iter().zip(&b.shape.sizes).map(|(a, b)| a.filter(|_| a == b)).collect();
        let shape = Shape { sizes, is_strided: a.shape.is_strided || b.shape.is_strided };
        let ([a, b], condition) = ([a, b].map(|arm| self.cast(arm, shape.clone()).name), self.scalar_param("i1"));
        self.make(format!("arith.select {condition}, {a}, {b} : {shape}"), shape)
    }

    fn cloned(&mut self, rank: usize, depth: usize) -> Buffer {
        let Buffer { name, shape } = self.dense(rank, depth);
        self.make(format!("bufferization.clone {name} : {shape} to {shape}"), shape)
    }

    fn aligned(&mut self, rank: usize, depth: usize) -> Buffer {
        let Buffer { name, shape } = self.buffer(rank, depth);
        self.make(format!("memref.assume_alignment {name}, 4 : {shape}"), shape)
    }

    fn round_trip(&mut self, rank: usize, depth: usize) -> Buffer {
        let Buffer { name, shape } = self.buffer(rank, depth);
        let ty = format!("tensor<{}>", shape.dimensions());
        let tensor = self.value(format!("bufferization.to_tensor {name} restrict : {shape} to {ty}"));
        self.make(format!("bufferization.to_buffer {tensor} read_only : {ty} to {shape}"), shape)
    }
}
