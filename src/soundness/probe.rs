//! The text of a small program that is being written: a function that a rule applies to, and a `@main` that calls it.
//!
//! A probe may trap or be invalid. It is then of no use, and does no harm.

use super::hints::Hints;
use super::tape::Tape;

/// How much likelier an op is if the rule mentions it.
const FAVOUR: usize = 8;

const ELEMENT_TYPES: [(&str, usize, &str); 8] = [
    ("i32", 16, "i32"),
    ("f32", 8, "f32"),
    ("i8", 2, "i8"),
    ("i64", 2, "i64"),
    ("f64", 2, "f64"),
    ("i16", 1, "i16"),
    ("f16", 1, "f16"),
    ("bf16", 1, "bf16"),
];

/// What a probe is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    /// Values that rules make equal are compared. `@main` takes only integers, which give all sizes.
    Audit,
    /// It is rewritten, and compared with the outcome.
    Trial,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Elements {
    pub ty: &'static str,
    pub space: Option<&'static str>,
}

/// A memref type.
#[derive(Clone, PartialEq)]
pub(super) struct Shape {
    /// None where it is dynamic.
    pub sizes: Vec<Option<i64>>,
    /// Its offset and strides are dynamic. Otherwise it has the identity layout.
    pub is_strided: bool,
    pub elements: Elements,
}

impl Shape {
    pub fn rank(&self) -> usize {
        self.sizes.len()
    }

    pub fn with_sizes(&self, sizes: Vec<Option<i64>>) -> Shape {
        Shape { sizes, ..self.clone() }
    }

    pub fn with_strides(&self, is_strided: bool) -> Shape {
        Shape { is_strided, ..self.clone() }
    }

    pub fn dimensions(&self) -> String {
        self.sizes.iter().map(|size| size.map_or("?x".into(), |size| format!("{size}x"))).collect::<String>()
            + self.elements.ty
    }

    /// The type with this in place of its layout.
    pub fn with_layout(&self, layout: &str) -> String {
        let space: String = self.elements.space.map(|space| format!(", {space}")).unwrap_or_default();
        format!("memref<{}{layout}{space}>", self.dimensions())
    }
}

impl std::fmt::Display for Shape {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let layout = format!(", strided<[{}], offset: ?>", vec!["?"; self.rank()].join(", "));
        out.write_str(&self.with_layout(if self.is_strided { &layout } else { "" }))
    }
}

#[derive(Clone)]
pub(super) struct Buffer {
    pub name: String,
    pub shape: Shape,
}

/// A value of a probe.
#[derive(Clone)]
pub(super) enum Made {
    /// A name and a type.
    Scalar(String, &'static str),
    Buffer(Buffer),
}

impl Made {
    pub fn name(&self) -> &str {
        match self {
            Made::Scalar(name, _) | Made::Buffer(Buffer { name, .. }) => name,
        }
    }

    pub fn ty(&self) -> String {
        match self {
            Made::Scalar(_, ty) => ty.to_string(),
            Made::Buffer(buffer) => buffer.shape.to_string(),
        }
    }
}

/// The names, and the types, with commas between.
pub(super) fn lists(values: &[Made]) -> (String, String) {
    let (names, types): (Vec<&str>, Vec<String>) = values.iter().map(|value| (value.name(), value.ty())).unzip();
    (names.join(", "), types.join(", "))
}

pub(super) struct Probe<'a> {
    pub tape: &'a mut Tape,
    pub hints: &'a Hints,
    pub purpose: Purpose,
    /// Those of new buffers.
    pub elements: Elements,
    /// What stands before the functions.
    pub preamble: Vec<String>,
    /// These four are of the function that is being written.
    pub lines: Vec<String>,
    pub params: Vec<Made>,
    pub buffers: Vec<Buffer>,
    pub integers: Vec<(String, &'static str)>,
    values: usize,
}

impl<'a> Probe<'a> {
    pub fn new(tape: &'a mut Tape, hints: &'a Hints, purpose: Purpose) -> Probe<'a> {
        let (preamble, lines, params, buffers, integers) = Default::default();
        let elements = Elements { ty: "i32", space: None };
        let mut probe = Probe { tape, hints, purpose, elements, preamble, lines, params, buffers, integers, values: 0 };
        probe.elements.ty = probe.choose(&ELEMENT_TYPES);
        if hints.mentions("memory-space") {
            probe.elements.space =
                probe.choose(&[(None, 4, ""), (Some("1"), 2, "\"1"), (Some("2"), 1, "\"2"), (Some("3"), 1, "\"3")]);
        }
        probe
    }

    /// Whether the elements of buffers matter. If not, they are left unwritten, and sizes can be large.
    pub fn has_contents(&self) -> bool {
        self.purpose == Purpose::Trial || self.hints.mentions("(to_|load|(call|\"@")
    }

    /// One of the options, each with its weight and the words, between `|`, by which a rule would mention it.
    pub fn choose<T: Copy>(&mut self, options: &[(T, usize, &str)]) -> T {
        let weight =
            |&(_, weight, word): &(T, usize, &str)| weight * if self.hints.mentions(word) { FAVOUR } else { 1 };
        let weights: Vec<usize> = options.iter().map(weight).collect();
        options[self.tape.weighted(&weights)].0
    }

    pub fn name(&mut self) -> String {
        self.values += 1;
        format!("%v{}", self.values - 1)
    }

    pub fn value(&mut self, op: String) -> String {
        let name = self.name();
        self.lines.push(format!("{name} = {op}"));
        name
    }

    /// The same type under a new name.
    pub fn like(&mut self, value: &Made) -> Made {
        match value {
            Made::Scalar(_, ty) => Made::Scalar(self.name(), ty),
            Made::Buffer(buffer) => Made::Buffer(Buffer { name: self.name(), shape: buffer.shape.clone() }),
        }
    }

    /// Ends the function, and gives its lines.
    pub fn body(&mut self, results: &[Made]) -> String {
        let (names, types) = lists(results);
        self.lines.push(if results.is_empty() { "return".into() } else { format!("return {names} : {types}") });
        self.buffers.clear();
        self.integers.clear();
        self.lines.drain(..).map(|line| format!("  {line}\n")).collect()
    }
}
