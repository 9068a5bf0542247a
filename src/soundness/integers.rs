//! The sizes of a probe, and the numbers that they are computed from.

use super::probe::{Buffer, Made, Probe};

const ARITH_OPS: &str = "addi subi muli andi ori xori divsi divui ceildivsi ceildivui floordivsi remsi remui minsi minui \
                         maxsi maxui shli shrsi shrui";
const INDEX_OPS: &str = "add sub mul divs divu ceildivs ceildivu floordivs rems remu mins minu maxs maxu shl shrs shru";

/// Each second op undoes the first, if nothing is lost on the way.
const INVERSES: [(&str, &str); 8] = [
    ("arith.addi", "arith.subi"),
    ("arith.subi", "index.add"),
    ("arith.muli", "arith.divsi"),
    ("index.mul", "arith.divui"),
    ("arith.muli", "arith.floordivsi"),
    ("arith.muli", "index.ceildivu"),
    ("arith.shli", "arith.shrui"),
    ("arith.divui", "arith.muli"),
];

/// Where a type or a product overflows.
pub(super) const EXTREMES: [i64; 13] = [
    127,
    128,
    255,
    256,
    -128,
    65_537,
    (1 << 31) - 1,
    1 << 31,
    (1 << 32) + 1,
    (1 << 62) + 1,
    i64::MAX,
    -i64::MAX,
    i64::MIN,
];

#[derive(Clone, Copy)]
enum Kind {
    Param,
    Constant,
    Size,
    Earlier,
    Binary,
    Cast,
    Undone,
    Affine,
    Select,
}

/// The first four need no operand.
const KINDS: [(Kind, usize, &str); 9] = [
    (Kind::Param, 4, ""),
    (Kind::Constant, 4, ""),
    (Kind::Size, 1, "(dim|-bound|collected|smallest|largest"),
    (Kind::Earlier, 1, "collected|smallest|largest"),
    (Kind::Binary, 2, "collected"),
    (Kind::Cast, 1, ""),
    (Kind::Undone, 1, "collected|-bound"),
    (Kind::Affine, 1, ""),
    (Kind::Select, 1, ""),
];

pub(super) fn is_float(ty: &str) -> bool {
    !ty.starts_with('i')
}

/// The number as an integer of this type has it. An `i1` is 0 or 1.
pub(super) fn wrapped(number: i64, ty: &str) -> i64 {
    match ty[1..].parse::<u32>() {
        Ok(1) => number & 1,
        Ok(width @ 2..64) => number << (64 - width) >> (64 - width),
        _ => number,
    }
}

impl Probe<'_> {
    pub fn scalar_param(&mut self, ty: &'static str) -> String {
        if is_float(ty) {
            let whole: String = self.scalar_param("i32");
            return self.value(format!("arith.sitofp {whole} : i32 to {ty}"));
        }
        let name = self.name();
        self.params.push(Made::Scalar(name.clone(), ty));
        name
    }

    pub fn number(&mut self, ty: &str) -> i64 {
        let (greatest, is_narrow) = match ty[1..].parse::<u32>() {
            Ok(width @ 2..64) if !is_float(ty) => ((1 << (width - 1)) - 1, true),
            _ => (i64::MAX, false),
        };
        match self.tape.weighted(&[8, 3, 1, if is_narrow { 6 } else { 1 }]) {
            1 if !self.hints.numbers.is_empty() => self.tape.pick(&self.hints.numbers),
            2 => wrapped(self.tape.pick(&EXTREMES), ty),
            3 => self.tape.pick(&[greatest, -greatest, greatest / 2 + 1, -greatest - 1]),
            _ => self.tape.pick(&[2, 3, 1, 0, 4, 7, 8, 2, 3, -1, -4]),
        }
    }

    pub fn constant(&mut self, number: i64, ty: &str) -> String {
        let literal: String = if is_float(ty) { format!("{number}.0") } else { wrapped(number, ty).to_string() };
        self.value(format!("arith.constant {literal} : {ty}"))
    }

    pub fn binary(&mut self, op: &str, a: &str, b: &str, ty: &str) -> String {
        self.value(if op.starts_with("index.") { format!("{op} {a}, {b}") } else { format!("{op} {a}, {b} : {ty}") })
    }

    pub fn binary_op(&mut self, ty: &str) -> String {
        let (dialect, names) =
            if ty == "index" && self.tape.one_in(4) { ("index", INDEX_OPS) } else { ("arith", ARITH_OPS) };
        let names: Vec<&str> = names.split_whitespace().collect();
        // The first three are those that sizes are mostly made with.
        let count: usize = if self.tape.one_in(2) { names.len() } else { 3 };
        format!("{dialect}.{}", self.tape.pick(&names[..count]))
    }

    /// A type from which the op converts to `ty`, if it is a conversion.
    pub fn source_type(&mut self, op: &str, ty: &str) -> Option<&'static str> {
        let types: &[&'static str] = match (op, ty) {
            ("arith.index_cast" | "arith.index_castui" | "index.casts" | "index.castu", "index") => {
                &["i32", "i8", "i64"]
            }
            ("arith.index_cast" | "arith.index_castui" | "index.casts" | "index.castu", _) => &["index"],
            ("arith.extsi" | "arith.extui", "i64") => &["i32", "i8"],
            ("arith.extsi" | "arith.extui", _) => &["i8", "i8", "i1"],
            ("arith.trunci", "i32") => &["i64"],
            ("arith.trunci" | "arith.sitofp" | "arith.uitofp", _) => &["i32", "i64"],
            ("arith.fptosi" | "arith.fptoui", _) => &["f32"],
            _ => return None,
        };
        Some(self.tape.pick(types))
    }

    /// `affine.apply`, `min` or `max`, with some map.
    pub fn affine(&mut self, op: &str, operands: &[String]) -> String {
        let symbols: Vec<String> = (0..operands.len()).map(|symbol| format!("s{symbol}")).collect();
        let count: usize = if op == "affine.apply" { 1 } else { 2 };
        let results: Vec<String> = (0..count).map(|_| self.affine_expr(&symbols, 3 / count)).collect();
        self.value(format!(
            "{op} affine_map<()[{}] -> ({})>()[{}]",
            symbols.join(", "),
            results.join(", "),
            operands.join(", ")
        ))
    }

    fn affine_expr(&mut self, symbols: &[String], depth: usize) -> String {
        let operator: &str =
            if depth == 0 { "" } else { self.tape.pick(&["", "+", "-", "*", "*", "floordiv", "ceildiv", "mod"]) };
        match operator {
            "" if symbols.is_empty() || self.tape.one_in(4) => self.tape.pick(&["1", "2", "5"]).into(),
            "" => self.tape.pick(symbols),
            "+" | "-" => format!(
                "({} {operator} {})",
                self.affine_expr(symbols, depth - 1),
                self.affine_expr(symbols, depth - 1)
            ),
            _ => format!("({} {operator} {})", self.affine_expr(symbols, depth - 1), self.tape.pick(&[2, 3, 4])),
        }
    }

    /// A size of a parameter, split by an `expand_shape` and multiplied up again.
    pub fn rejoined(&mut self) -> String {
        let source: Buffer = self.param_of(self.dense(vec![None]));
        let (whole, size) = (self.dim(&source, 0), self.tape.pick(&[2, 3, 4]));
        let factor: String = self.constant(size, "index");
        let rows: String = self.binary("arith.divui", &whole, &factor, "index");
        self.expanded(&source, 0, &[rows.clone(), size.to_string()]);
        self.binary("arith.muli", &factor, &rows, "index")
    }

    /// A value of a scalar type.
    pub fn integer(&mut self, ty: &'static str, depth: usize) -> String {
        let kinds = if is_float(ty) || ty == "i1" {
            &KINDS[..2]
        } else if depth == 0 {
            &KINDS[..4]
        } else {
            &KINDS
        };
        let (kind, depth) = (self.choose(kinds), depth.saturating_sub(1));
        let earlier: Vec<String> =
            self.integers.iter().filter(|known| known.1 == ty).map(|known| known.0.clone()).collect();
        let value: String = match (kind, ty) {
            (Kind::Constant, _) => {
                let number: i64 = self.number(ty);
                self.constant(number, ty)
            }
            (Kind::Size, "index") => {
                let rank: usize = self.rank().max(1);
                let buffer: Buffer = match self.tape.one_in(4) {
                    true => self.buffer(rank, depth),
                    false => self.param_of(self.dense(vec![None; rank])),
                };
                let axis: usize = self.tape.below(rank);
                self.dim(&buffer, axis)
            }
            (Kind::Earlier, _) if !earlier.is_empty() => self.tape.pick(&earlier),
            (Kind::Binary, _) => {
                let (op, a, b) = (self.binary_op(ty), self.integer(ty, depth), self.integer(ty, depth / 2));
                self.binary(&op, &a, &b, ty)
            }
            (Kind::Cast, _) => {
                let op: &str = self.tape.pick(&["arith.index_cast", "arith.index_castui"]);
                let from: &str = self.source_type(op, ty).unwrap_or("index");
                let source: String = self.integer(from, depth);
                self.value(format!("{op} {source} : {from} to {ty}"))
            }
            (Kind::Undone, "index") => {
                let ((op, inverse), a, b) = (self.tape.pick(&INVERSES), self.integer(ty, depth), self.integer(ty, 0));
                let changed: String = self.binary(op, &a, &b, ty);
                self.binary(inverse, &changed, &b, ty)
            }
            (Kind::Affine, "index") => {
                let operands: Vec<String> = (0..1 + self.tape.below(2)).map(|_| self.integer(ty, depth)).collect();
                self.affine("affine.apply", &operands)
            }
            (Kind::Select, _) => {
                let (condition, a, b) = (self.scalar_param("i1"), self.integer(ty, depth), self.integer(ty, 0));
                self.value(format!("arith.select {condition}, {a}, {b} : {ty}"))
            }
            (Kind::Param | Kind::Size | Kind::Earlier | Kind::Undone | Kind::Affine, _) => self.scalar_param(ty),
        };
        self.integers.push((value.clone(), ty));
        value
    }
}
