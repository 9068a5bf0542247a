//! The sizes of out-params, as expressions of C over the sizes and scalars that the caller passes.

use super::file::File;
use crate::edit::Term;
use crate::ir::{AffineExpr, AffineOp, DYNAMIC, Module, Op, OrderedSet, Type, TypeKind};

/// By the number of the predicate of `arith.cmpi`. The unsigned ones follow.
const COMPARISONS: [&str; 6] = ["==", "!=", "<", "<=", ">", ">="];

pub(super) struct Translator<'a> {
    pub module: &'a Module,
    pub file: &'a mut File,
    /// The types of the function's parameters.
    pub params: &'a [Type],
    /// The scalar parameters that were named.
    pub scalars: &'a mut OrderedSet<usize>,
}

pub(super) fn size_name(buffer: &str, axis: usize) -> String {
    format!("{buffer}_dim{axis}")
}

/// A product without its ones, and with its numbers multiplied out.
pub(super) fn product(factors: impl IntoIterator<Item = String>) -> String {
    let (mut number, mut others) = (1_i64, Vec::new());
    for factor in factors {
        match factor.parse().ok().and_then(|known| number.checked_mul(known)) {
            Some(more) => number = more,
            None => others.push(factor),
        }
    }
    others.extend((number != 1 || others.is_empty()).then(|| number.to_string()));
    others.join(" * ")
}

impl Translator<'_> {
    /// None if it needs an op that C does not have.
    pub fn term(&mut self, term: &Term) -> Option<String> {
        let mut both = |a: &Term, b: &Term| Some((self.term(a)?, self.term(b)?));
        match term {
            Term::Sum(a, b) => both(a, b).map(|(a, b)| format!("({a} + {b})")),
            Term::Difference(a, b) => both(a, b).map(|(a, b)| format!("({a} - {b})")),
            Term::Product(a, b) => both(a, b).map(|(a, b)| format!("({a} * {b})")),
            Term::Quotient(a, b) => both(a, b).map(|(a, b)| self.floor_div(&a, &b)),
            Term::Int(number) => Some(literal(*number)),
            Term::Result(_) => None,
            Term::Param(index) => self.module.is_integer(self.params[*index]).then(|| {
                self.scalars.insert(*index);
                format!("arg{index}")
            }),
            Term::Dim(buffer, axis) => {
                let Term::Param(index) = **buffer else { return None };
                let size: i64 = *self.module.shape(self.params[index])?.get(*axis)?;
                Some(if size == DYNAMIC { size_name(&format!("arg{index}"), *axis) } else { literal(size) })
            }
            Term::Op { template, operands } => self.op(*template, operands),
        }
    }

    fn op(&mut self, op: Op, operands: &[(Term, Type)]) -> Option<String> {
        let (module, name) = (self.module, self.module.op_name(op));
        if let ("memref.dim", [(buffer, _), (Term::Int(axis), _)]) = (name, operands) {
            return self.term(&Term::Dim(Box::new(buffer.clone()), usize::try_from(*axis).ok()?));
        }
        let values: Vec<String> = operands.iter().map(|(term, _)| self.term(term)).collect::<Option<_>>()?;
        // Narrower integers wrap where C's would not.
        let is_wide = |ty: Type| matches!(module.type_kind(ty), TypeKind::Index | TypeKind::Int { width: 64, .. });
        let (first, last) = (operands.first()?.1, operands.last()?.1);
        Some(match (name, &values[..]) {
            ("arith.index_cast" | "arith.extsi", [a]) if !module.is_truth(first) => {
                Some(format!("(int64_t){a}")).filter(|_| is_wide(module.type_of(module.result(op, 0))))?
            }
            _ if !is_wide(last) => return None,
            ("arith.addi", [a, b]) => format!("({a} + {b})"),
            ("arith.subi", [a, b]) => format!("({a} - {b})"),
            ("arith.muli", [a, b]) => format!("({a} * {b})"),
            ("arith.divsi", [a, b]) => format!("({a} / {b})"),
            ("arith.remsi", [a, b]) => format!("({a} % {b})"),
            ("arith.divui", [a, b]) => format!("(int64_t)((uint64_t){a} / (uint64_t){b})"),
            ("arith.remui", [a, b]) => format!("(int64_t)((uint64_t){a} % (uint64_t){b})"),
            ("arith.floordivsi", [a, b]) => self.floor_div(a, b),
            ("arith.ceildivsi", [a, b]) => self.ceil_div(a, b),
            ("arith.minsi", [a, b]) => self.extreme("min", a, b),
            ("arith.maxsi", [a, b]) => self.extreme("max", a, b),
            ("arith.select", [condition, a, b]) => format!("({condition} ? {a} : {b})"),
            ("arith.cmpi", [a, b]) => {
                format!("({a} {} {b})", COMPARISONS.get(usize::try_from(module.int_attr(op, "predicate")?).ok()?)?)
            }
            ("affine.apply" | "affine.min" | "affine.max", _) => {
                let map = module.as_map(module.attr(op, "map")?)?;
                let (dims, symbols) = values.split_at_checked(map.dims as usize)?;
                let results: Vec<String> = map.results.iter().map(|it| self.affine(it, dims, symbols)).collect();
                let which: &str = if name == "affine.min" { "min" } else { "max" };
                results.into_iter().reduce(|a, b| self.extreme(which, &a, &b))?
            }
            _ => return None,
        })
    }

    fn affine(&mut self, expr: &AffineExpr, dims: &[String], symbols: &[String]) -> String {
        let (op, a, b) = match expr {
            AffineExpr::Dim(index) => return dims[*index as usize].clone(),
            AffineExpr::Symbol(index) => return symbols[*index as usize].clone(),
            AffineExpr::Constant(number) => return literal(*number),
            AffineExpr::Binary(op, a, b) => (op, self.affine(a, dims, symbols), self.affine(b, dims, symbols)),
        };
        match op {
            AffineOp::Add => format!("({a} + {b})"),
            AffineOp::Mul => format!("({a} * {b})"),
            AffineOp::FloorDiv => self.floor_div(&a, &b),
            AffineOp::CeilDiv => self.ceil_div(&a, &b),
            AffineOp::Mod => self.call("mod", "a % b + (a % b < 0 ? b : 0)", &a, &b),
        }
    }

    fn floor_div(&mut self, a: &str, b: &str) -> String {
        self.call("floor_div", "a / b - (a % b != 0 && (a < 0) != (b < 0))", a, b)
    }

    fn ceil_div(&mut self, a: &str, b: &str) -> String {
        self.call("ceil_div", "a / b + (a % b != 0 && (a < 0) == (b < 0))", a, b)
    }

    fn extreme(&mut self, which: &str, a: &str, b: &str) -> String {
        self.call(which, if which == "min" { "a < b ? a : b" } else { "a > b ? a : b" }, a, b)
    }

    fn call(&mut self, name: &str, body: &str, a: &str, b: &str) -> String {
        let define = |name: &str| format!("static inline int64_t {name}(int64_t a, int64_t b) {{ return {body}; }}");
        format!("{}({a}, {b})", self.file.shared(name, define))
    }
}

fn literal(number: i64) -> String {
    match number {
        i64::MIN => "INT64_MIN".into(),
        _ if number < 0 => format!("({number})"),
        _ => number.to_string(),
    }
}
