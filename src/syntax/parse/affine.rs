//! Affine expressions, maps and sets.

use super::bindings::Reference;
use super::parser::Parser;
use crate::diagnostic::{DiagnosticKind, Result};
use crate::ir::{AffineExpr, AffineMap, AffineOp, IntegerSet, Map, Name, OrderedMap};

/// The most operators on one path through an expression. Whatever walks one recurses this deep.
const DEEPEST_EXPRESSION: usize = 1000;

/// The values in expressions such as `%i + symbol(%n)`, in the order of their first use.
#[derive(Default)]
pub(in crate::syntax) struct Subscripts {
    dims: OrderedMap<(Name, u32), Reference>,
    symbols: OrderedMap<(Name, u32), Reference>,
}

impl Subscripts {
    pub fn into_map(self, results: Vec<AffineExpr>) -> (AffineMap, impl Iterator<Item = Reference>) {
        let map = AffineMap { dims: self.dims.len() as u32, symbols: self.symbols.len() as u32, results };
        (map, self.dims.into_values().chain(self.symbols.into_values()))
    }
}

enum Inputs<'a, 's> {
    Declared(&'a Map<&'s str, AffineExpr>),
    Values(&'a mut Subscripts),
}

/// An expression and its depth.
type Tree = (AffineExpr, usize);

fn combine(op: AffineOp, (left, left_depth): Tree, (right, right_depth): Tree) -> Tree {
    (simplified(op, left, right), left_depth.max(right_depth) + 1)
}

fn has_dims(expr: &AffineExpr) -> bool {
    match expr {
        AffineExpr::Binary(_, left, right) => has_dims(right) || has_dims(left),
        leaf => matches!(leaf, AffineExpr::Dim(_)),
    }
}

/// Folds constants, and puts them and then symbols on the right, as MLIR does.
fn simplified(op: AffineOp, left: AffineExpr, right: AffineExpr) -> AffineExpr {
    use AffineExpr::{Binary, Constant};
    let commutes = matches!(op, AffineOp::Add | AffineOp::Mul);
    match (left, right) {
        (left @ Constant(_), right @ Constant(_)) => {
            let expr = AffineExpr::binary(op, left, right);
            expr.evaluate(&[], &[]).map_or(expr, Constant)
        }
        (left, right) if commutes && (matches!(left, Constant(_)) || (has_dims(&right) && !has_dims(&left))) => {
            simplified(op, right, left)
        }
        (left, Constant(0)) if op == AffineOp::Add => left,
        (_, Constant(0)) if op == AffineOp::Mul => Constant(0),
        (_, Constant(1)) if op == AffineOp::Mod => Constant(0),
        (left, Constant(1)) if op != AffineOp::Add => left,
        (Binary(inner, rest, number), right) if commutes && inner == op && matches!(*number, Constant(_)) => {
            let folds = matches!(right, Constant(_));
            match folds.then(|| simplified(op, (*number).clone(), right.clone())) {
                Some(folded @ Constant(_)) => simplified(op, *rest, folded),
                _ => AffineExpr::binary(op, AffineExpr::binary(op, *rest, right), *number),
            }
        }
        (left, right) => AffineExpr::binary(op, left, right),
    }
}

fn subtract(left: Tree, right: Tree) -> Tree {
    combine(AffineOp::Add, left, negate(right))
}

fn negate(tree: Tree) -> Tree {
    combine(AffineOp::Mul, tree, (AffineExpr::Constant(-1), 0))
}

impl<'s> Parser<'s> {
    /// `(d0)[s0] -> (d0 + s0)`.
    pub fn map(&mut self) -> Result<AffineMap> {
        let (mut map, names) = self.declared_inputs()?;
        self.lexer.expect("->")?;
        map.results = self.list("()", |parser| Ok(parser.sum(&mut Inputs::Declared(&names))?.0))?;
        Ok(map)
    }

    /// `(d0)[s0] : (d0 >= s0)`.
    pub(super) fn set(&mut self) -> Result<IntegerSet> {
        let (mut map, names) = self.declared_inputs()?;
        self.lexer.expect(":")?;
        let constraints = self.list("()", |parser| {
            let left = parser.sum(&mut Inputs::Declared(&names))?;
            let relation = parser.lexer.peek();
            if !([">", "<", "="].into_iter().any(|token| parser.lexer.eat(token)) && parser.lexer.eat("=")) {
                return Err(parser.lexer.expected("`>=`, `<=` or `==`"));
            }
            let right = parser.sum(&mut Inputs::Declared(&names))?;
            let (difference, _) = if relation == b'<' { subtract(right, left) } else { subtract(left, right) };
            Ok((difference, relation == b'='))
        })?;
        let equalities;
        (map.results, equalities) = constraints.into_iter().unzip();
        Ok(IntegerSet { map, equalities })
    }

    /// An expression over values.
    pub fn subscript(&mut self, values: &mut Subscripts) -> Result<AffineExpr> {
        Ok(self.sum(&mut Inputs::Values(values))?.0)
    }

    fn declared_inputs(&mut self) -> Result<(AffineMap, Map<&'s str, AffineExpr>)> {
        let start = self.lexer.at;
        let name = |parser: &mut Self| parser.lexer.word("a name such as `d0`");
        let dims = self.list("()", name)?;
        let symbols = if self.lexer.sees("[") { self.list("[]", name)? } else { Vec::new() };
        let map = AffineMap { dims: dims.len() as u32, symbols: symbols.len() as u32, results: Vec::new() };
        let names: Map<&str, AffineExpr> = (dims.into_iter().zip((0..).map(AffineExpr::Dim)))
            .chain(symbols.into_iter().zip((0..).map(AffineExpr::Symbol)))
            .collect();
        if names.len() != (map.dims + map.symbols) as usize {
            return Err(
                DiagnosticKind::Syntax.error(self.lexer.since(start), "two dimensions or symbols have the same name")
            );
        }
        Ok((map, names))
    }

    fn bounded(&self, tree: Tree) -> Result<Tree> {
        if tree.1 > DEEPEST_EXPRESSION {
            return Err(self
                .lexer
                .error(format!("this affine expression is more than {DEEPEST_EXPRESSION} operators deep"))
                .with_kind(DiagnosticKind::Limit)
                .with_help("compute it in several `affine.apply` ops"));
        }
        Ok(tree)
    }

    fn sum(&mut self, inputs: &mut Inputs<'_, 's>) -> Result<Tree> {
        let mut sum = self.product(inputs)?;
        loop {
            sum = self.bounded(sum)?;
            if self.lexer.eat("+") {
                sum = combine(AffineOp::Add, sum, self.product(inputs)?);
            } else if self.lexer.eat("-") {
                sum = subtract(sum, self.product(inputs)?);
            } else {
                return Ok(sum);
            }
        }
    }

    fn product(&mut self, inputs: &mut Inputs<'_, 's>) -> Result<Tree> {
        const OPERATORS: [(&str, AffineOp); 4] = [
            ("*", AffineOp::Mul),
            ("mod", AffineOp::Mod),
            ("floordiv", AffineOp::FloorDiv),
            ("ceildiv", AffineOp::CeilDiv),
        ];
        let mut product = self.factor(inputs)?;
        while let Some((_, op)) = OPERATORS.into_iter().find(|(token, _)| self.lexer.eat(token)) {
            let (start, factor) = (self.lexer.at, self.factor(inputs)?);
            if has_dims(&factor.0) && (op != AffineOp::Mul || has_dims(&product.0)) {
                return Err(DiagnosticKind::Syntax
                    .error(self.lexer.since(start), "this expression is not affine")
                    .with_help("multiply and divide only by numbers and symbols"));
            }
            product = self.bounded(combine(op, product, factor))?;
        }
        Ok(product)
    }

    fn factor(&mut self, inputs: &mut Inputs<'_, 's>) -> Result<Tree> {
        let (start, first) = (self.lexer.at, self.lexer.peek());
        if first.is_ascii_digit() || (first == b'-' && self.lexer.byte(start + 1).is_ascii_digit()) {
            return Ok((AffineExpr::Constant(self.lexer.integer()?), 0));
        }
        if self.lexer.eat("-") {
            return self.nested(|parser| parser.factor(inputs)).map(negate);
        }
        if self.lexer.eat("(") {
            let inner = self.nested(|parser| parser.sum(inputs))?;
            return self.lexer.expect(")").map(|()| inner);
        }
        let leaf = match inputs {
            Inputs::Declared(names) => {
                let name = self.lexer.word("an affine expression")?;
                names.get(name).cloned().ok_or_else(|| {
                    DiagnosticKind::Syntax
                        .error(self.lexer.since(start), format!("`{name}` is not a dimension or symbol here"))
                        .with_help("list it in the parentheses or square brackets at the start")
                })?
            }
            Inputs::Values(values) if self.lexer.eat("symbol") => {
                self.lexer.expect("(")?;
                let value = self.reference()?;
                self.lexer.expect(")")?;
                AffineExpr::Symbol(values.symbols.insert_full((value.name, value.member), value).0 as u32)
            }
            Inputs::Values(values) => {
                let value = self.reference()?;
                AffineExpr::Dim(values.dims.insert_full((value.name, value.member), value).0 as u32)
            }
        };
        Ok((leaf, 0))
    }
}
