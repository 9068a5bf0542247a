//! The sizes of a probe, and the integers that they are computed from.

use super::probe::Probe;

const BINARY_OPS: [&str; 23] = [
    "arith.addi",
    "arith.subi",
    "arith.muli",
    "arith.andi",
    "arith.ori",
    "arith.xori",
    "arith.divsi",
    "arith.divui",
    "arith.ceildivsi",
    "arith.ceildivui",
    "arith.floordivsi",
    "arith.remsi",
    "arith.remui",
    "arith.minsi",
    "arith.minui",
    "arith.maxsi",
    "arith.maxui",
    "arith.shli",
    "arith.shrsi",
    "arith.shrui",
    "index.add",
    "index.sub",
    "index.mul",
];

/// Each op, with the types that it converts from and to.
const CASTS: [(&str, &str, &str); 8] = [
    ("arith.index_cast", "i32", "index"),
    ("arith.index_cast", "i8", "index"),
    ("arith.index_castui", "i8", "index"),
    ("arith.index_cast", "index", "i32"),
    ("arith.extsi", "i8", "i32"),
    ("arith.extui", "i8", "i32"),
    ("arith.trunci", "i32", "i8"),
    ("arith.index_cast", "index", "i8"),
];

#[derive(Clone, Copy)]
enum Kind {
    Constant,
    Param,
    Binary,
    Cast,
    OfBuffer,
    Select,
}

/// The first two need no operand.
const KINDS: [(Kind, usize, &str); 6] = [
    (Kind::Constant, 4, ""),
    (Kind::Param, 3, ""),
    (Kind::Binary, 2, "\"arith."),
    (Kind::Cast, 2, "index_cast"),
    (Kind::OfBuffer, 1, "(dim"),
    (Kind::Select, 1, "arith.select"),
];

impl Probe<'_> {
    pub fn scalar_param(&mut self, ty: &'static str) -> String {
        let name = self.name();
        self.scalar_params.push((name.clone(), ty));
        name
    }

    /// A value of the type `index`, `i32` or `i8`.
    pub fn integer(&mut self, ty: &'static str, depth: usize) -> String {
        let (kind, depth) = (self.choose(if depth == 0 { &KINDS[..2] } else { &KINDS }), depth.saturating_sub(1));
        let op = match (kind, ty) {
            (Kind::Constant, "index") => {
                format!("arith.constant {} : index", self.tape.pick(&[2, 3, 1, 5, 8, 0, 2, 3, -1]))
            }
            (Kind::Constant, _) => format!("arith.constant {} : {ty}", self.tape.pick(&[2, 3, 1, 7, 0, -1, -4, 127])),
            (Kind::Param, _) | (Kind::OfBuffer, "i8") => return self.scalar_param(ty),
            (Kind::Binary, _) => {
                let fitting = BINARY_OPS.iter().filter(|op| ty == "index" || op.starts_with("arith"));
                let options: Vec<_> = fitting.map(|&op| (op, 1 + 3 * usize::from(self.mentions(op)), op)).collect();
                let (op, a, b) = (self.choose(&options), self.integer(ty, depth), self.integer(ty, depth / 2));
                if op.starts_with("arith") { format!("{op} {a}, {b} : {ty}") } else { format!("{op} {a}, {b}") }
            }
            (Kind::Cast, _) => {
                let fitting = CASTS.iter().filter(|cast| cast.2 == ty);
                let (op, from) = self.choose(&Vec::from_iter(fitting.map(|&(op, from, _)| ((op, from), 1, op))));
                format!("{op} {} : {from} to {ty}", self.integer(from, depth))
            }
            (Kind::OfBuffer, _) => {
                let rank = 1 + self.tape.below(2);
                let (buffer, axis) = (self.buffer(rank, depth), self.tape.below(rank));
                return if ty == "index" { self.dim(&buffer, axis) } else { self.first_element(&buffer) };
            }
            (Kind::Select, _) => {
                let (condition, a, b) = (self.scalar_param("i1"), self.integer(ty, depth), self.integer(ty, 0));
                format!("arith.select {condition}, {a}, {b} : {ty}")
            }
        };
        self.value(op)
    }
}
