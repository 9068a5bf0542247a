//! Small programs whose results are made from what rules can match: a private `@f`, and a `@main` that calls it.
//!
//! A probe may trap or be invalid. It is then of no use, and does no harm.

use super::tape::Tape;

/// How much likelier an op is if the rules that are checked mention it.
const FAVOUR: usize = 8;

/// A memref of `i32`.
#[derive(Clone, PartialEq)]
pub(super) struct Shape {
    /// None where it is dynamic.
    pub sizes: Vec<Option<i64>>,
    /// Its offset and strides are dynamic. Otherwise it has the identity layout.
    pub is_strided: bool,
}

impl Shape {
    pub fn dense(sizes: Vec<Option<i64>>) -> Shape {
        Shape { sizes, is_strided: false }
    }

    pub fn dimensions(&self) -> String {
        self.sizes.iter().map(|size| size.map_or("?x".into(), |size| format!("{size}x"))).collect::<String>() + "i32"
    }
}

impl std::fmt::Display for Shape {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let layout = format!(", strided<[{}], offset: ?>", vec!["?"; self.sizes.len()].join(", "));
        write!(out, "memref<{}{}>", self.dimensions(), if self.is_strided { &layout } else { "" })
    }
}

#[derive(Clone)]
pub(super) struct Buffer {
    pub name: String,
    pub shape: Shape,
}

pub(super) struct Probe<'a> {
    pub tape: &'a mut Tape,
    /// The text of the rules that are checked.
    hints: &'a str,
    pub globals: Vec<String>,
    /// Of the function that is being written.
    pub lines: Vec<String>,
    pub buffer_params: Vec<Buffer>,
    /// Each a name and a type.
    pub scalar_params: Vec<(String, &'static str)>,
    /// The buffers that the function has so far.
    pub buffers: Vec<Buffer>,
    values: usize,
}

pub(super) fn write(tape: &mut Tape, hints: &str) -> String {
    let mut probe = Probe {
        tape,
        hints,
        globals: Vec::new(),
        lines: Vec::new(),
        buffer_params: Vec::new(),
        scalar_params: Vec::new(),
        buffers: Vec::new(),
        values: 0,
    };
    let depth = 2 + probe.tape.below(3);
    let mut results = Vec::new();
    while results.is_empty() || (results.len() < 3 && probe.tape.one_in(4)) {
        let rank = 1 + usize::from(probe.tape.one_in(3));
        results.push(probe.buffer(rank, depth));
    }
    if probe.tape.one_in(8) {
        probe.param(1);
    }
    let buffer_params = probe.buffer_params.iter().map(Buffer::typed);
    let scalars: Vec<Typed> = probe.scalar_params.iter().map(|(name, ty)| (name.clone(), ty.to_string())).collect();
    let params: Vec<Typed> = buffer_params.chain(scalars.clone()).collect();
    let callee = probe.function("private @f", &params, &Vec::from_iter(results.iter().map(Buffer::typed)));
    let caller = probe.caller(scalars, &results);
    probe.globals.concat() + &callee + &caller
}

/// A name and a type.
type Typed = (String, String);

impl Buffer {
    fn typed(&self) -> Typed {
        (self.name.clone(), self.shape.to_string())
    }
}

fn lists(values: &[Typed]) -> (String, String) {
    let (names, types): (Vec<String>, Vec<String>) = values.iter().cloned().unzip();
    (names.join(", "), types.join(", "))
}

impl Probe<'_> {
    pub fn mentions(&self, words: &str) -> bool {
        words.split('|').any(|word| !word.is_empty() && self.hints.contains(word))
    }

    /// One of the options, each with its weight and the words, between `|`, by which rules would mention it.
    pub fn choose<T: Copy>(&mut self, options: &[(T, usize, &str)]) -> T {
        let weight = |&(_, weight, word): &(T, usize, &str)| weight * if self.mentions(word) { FAVOUR } else { 1 };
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

    fn function(&mut self, name: &str, params: &[Typed], results: &[Typed]) -> String {
        let params: Vec<String> = params.iter().map(|(name, ty)| format!("{name}: {ty}")).collect();
        let (names, types) = lists(results);
        self.lines.push(if results.is_empty() { "return".into() } else { format!("return {names} : {types}") });
        let body: String = self.lines.drain(..).map(|line| format!("  {line}\n")).collect();
        format!("func.func {name}({}) -> ({types}) {{\n{body}}}\n", params.join(", "))
    }

    fn caller(&mut self, scalars: Vec<Typed>, results: &[Buffer]) -> String {
        let (mut params, mut operands) = (Vec::new(), Vec::new());
        for Buffer { name, shape } in self.buffer_params.clone() {
            // Arguments are made up with one size for all dynamic axes, so static ones tell sizes apart.
            let is_known = self.tape.one_in(2);
            let sizes = shape.sizes.iter().map(|size| size.or_else(|| is_known.then(|| self.extent())));
            let mut operand = Buffer { name, shape: Shape::dense(sizes.collect()) };
            params.push(operand.typed());
            if self.choose(&[(false, 3, ""), (true, 1, "in-place")]) {
                operand = self.doubled(&operand);
            }
            operands.push(self.cast(operand, shape).typed());
        }
        params.extend(scalars.clone());
        let (operands, operand_types) = lists(&[operands, scalars].concat());
        let results: Vec<Buffer> =
            results.iter().map(|result| Buffer { name: self.name(), ..result.clone() }).collect();
        let (names, types) = lists(&Vec::from_iter(results.iter().map(Buffer::typed)));
        self.lines.push(format!("{names} = call @f({operands}) : ({operand_types}) -> ({types})"));
        let mut returned = Vec::new();
        for result in results {
            match self.choose(&[(0, 8, ""), (1, 2, ""), (2, 1, "destination"), (3, 1, "is-unread")]) {
                0 => returned.push(result.typed()),
                1 => returned.push(self.doubled(&result).typed()),
                2 => params.push(self.copy_into_slice(&result)),
                _ => {}
            }
        }
        self.function("@main", &params, &returned)
    }

    /// Returns the buffer that the slice is of.
    fn copy_into_slice(&mut self, source: &Buffer) -> Typed {
        let rank = source.shape.sizes.len();
        let (whole, whole_type) = (self.name(), Shape::dense(vec![Some(32); rank]));
        let (sizes, ones) = (self.extents(source).join(", "), vec!["1"; rank].join(", "));
        let layout = ["[1], offset: 1", "[32, 1], offset: 33"][rank - 1];
        let ty = format!("memref<{}, strided<{layout}>>", source.shape.dimensions());
        let slice = self.value(format!("memref.subview {whole}[{ones}] [{sizes}] [{ones}] : {whole_type} to {ty}"));
        self.lines.push(format!("memref.copy {}, {slice} : {} to {ty}", source.name, source.shape));
        (whole, whole_type.to_string())
    }
}
