//! Builds the ops that compute fixed polynomials, each part once.

use crate::analysis::bounds::{Atom, Formulas, Node, Polynomial, Side};
use crate::analysis::sizes::Size;
use crate::ir::{Builder, List, Map, Value};

/// What it has built is used again, so each builder that it is given must stand after the last.
pub(crate) struct Computer<'a> {
    formulas: &'a Formulas,
    built: Map<Polynomial, Value>,
}

impl<'a> Computer<'a> {
    /// Builds all the atoms of the `values`. `input` gives an index for a parameter or its size.
    pub fn new<'p>(
        builder: &mut Builder,
        formulas: &'a Formulas,
        values: impl IntoIterator<Item = &'p Polynomial>,
        mut input: impl FnMut(&mut Builder, Size) -> Value,
    ) -> Computer<'a> {
        let mut computer = Computer { formulas, built: Map::default() };
        for atom in formulas.atoms_of(values) {
            let value: Value = match formulas.node(atom) {
                &Node::Input(size) => input(builder, size),
                node => computer.operation(builder, node),
            };
            computer.built.insert(Polynomial::term(&[atom], 1), value);
        }
        computer
    }

    fn operation(&mut self, builder: &mut Builder, node: &Node) -> Value {
        let mut operands: List<Value> = node.operands().iter().map(|operand| self.value(builder, operand)).collect();
        let name: &str = match node {
            Node::Extreme(Side::Upper, _) => "maxsi",
            Node::Extreme(Side::Lower, _) => "minsi",
            Node::Quotient { dividend, divisor, is_unsigned } => {
                operands.push(self.value(builder, &Polynomial::number(*divisor)));
                match (is_unsigned, self.formulas.is_natural(dividend)) {
                    (true, _) => "divui",
                    (false, true) => "divsi",
                    (false, false) => "floordivsi",
                }
            }
            Node::Input(_) | Node::Unknown(_) => unreachable!("a fixed polynomial has no unknown"),
        };
        operands[1..].iter().fold(operands[0], |left, &right| builder.arith(name, left, right))
    }

    /// Its atoms must be among those that were built.
    pub fn value(&mut self, builder: &mut Builder, value: &Polynomial) -> Value {
        if let Some(&built) = self.built.get(value) {
            return built;
        }
        // The constant comes last, so that values that differ only in it share the rest.
        let (mut sum, mut total) = (Polynomial::default(), None);
        for (factors, coefficient) in value.terms().collect::<Vec<_>>().into_iter().rev() {
            sum = &sum + &Polynomial::term(factors, coefficient);
            let next: Value = self.built.get(&sum).copied().unwrap_or_else(|| {
                let term: Value = self.term(builder, factors, coefficient);
                total.map_or(term, |total| builder.arith("addi", total, term))
            });
            total = Some(*self.built.entry(sum.clone()).or_insert(next));
        }
        total.unwrap_or_else(|| self.term(builder, &[], 0))
    }

    fn term(&mut self, builder: &mut Builder, factors: &[Atom], coefficient: i128) -> Value {
        let term: Polynomial = Polynomial::term(factors, coefficient);
        if let Some(&built) = self.built.get(&term) {
            return built;
        }
        let built: Value = match factors {
            [] => builder.index(coefficient as i64),
            [rest @ .., last] => {
                let (left, right) = match coefficient {
                    1 => (self.term(builder, rest, 1), self.built[&Polynomial::term(&[*last], 1)]),
                    _ => (self.term(builder, factors, 1), self.term(builder, &[], coefficient)),
                };
                builder.arith("muli", left, right)
            }
        };
        self.built.insert(term, built);
        built
    }
}

/// An integer, or the size of a buffer, as an index. A truth is 0 or 1.
pub(crate) fn measure(builder: &mut Builder, size: Size) -> Value {
    let (mut value, index) = (size.build(builder), builder.module.index_type());
    if builder.module.is_truth(builder.module.type_of(value)) {
        let wide = builder.module.int_type(64);
        value = builder.value("arith.extui", &[value], wide);
    }
    if builder.module.is_index(value) { value } else { builder.value("arith.index_cast", &[value], index) }
}
