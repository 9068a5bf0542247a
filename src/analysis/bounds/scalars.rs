//! What a scalar op makes of the polynomials of its operands. A truth is 0 or 1.

use std::cmp::Ordering;

use super::formulas::{Formulas, Side};
use super::polynomial::Polynomial;
use crate::dialect::arithmetic::{Arithmetic, Rounding};
use crate::ir::{AffineExpr, AffineMap, AffineOp};

/// Shifts by more are not followed.
const SHIFT_LIMIT: i128 = 40;

impl Formulas {
    /// The operands have so many `bits`. None if nothing is known of the result.
    pub(super) fn compute(
        &mut self,
        (arithmetic, is_unsigned): (Arithmetic, bool),
        operands: &[Polynomial],
        bits: u32,
    ) -> Option<Polynomial> {
        let is_plain: bool = !is_unsigned || operands.iter().all(|operand| self.is_natural(operand));
        let power = |count: &Polynomial| count.as_number().filter(|it| (0..SHIFT_LIMIT).contains(it)).map(|it| 1 << it);
        match (arithmetic, operands) {
            (Arithmetic::AffineMax(map), _) => self.apply(map, operands, Side::Upper),
            (Arithmetic::AffineMin(map), _) => self.apply(map, operands, Side::Lower),
            (Arithmetic::And, _) if bits == 1 => Some(self.extreme(Side::Lower, operands.to_vec())),
            (Arithmetic::Or, _) if bits == 1 => Some(self.extreme(Side::Upper, operands.to_vec())),
            (Arithmetic::Convert, [truth]) if bits == 1 => Some(if is_unsigned { truth.clone() } else { -truth }),
            _ if bits == 1 => None,
            (Arithmetic::Convert, [value]) if is_plain || bits == 64 => Some(value.clone()),
            (Arithmetic::Add, [a, b]) => Some(self.short(a + b)),
            (Arithmetic::Subtract, [a, b]) => Some(self.short(a - b)),
            (Arithmetic::Multiply, [a, b]) => self.product(a, b),
            (Arithmetic::ShiftLeft, [a, b]) => self.product(a, &Polynomial::number(power(b)?)),
            (Arithmetic::ShiftRight, [a, b]) if is_plain => Some(self.quotient(a, power(b)?)),
            (Arithmetic::ShiftRight, [a, b]) if bits == 64 => self.unsigned_quotient(a, power(b)?),
            (Arithmetic::Divide(rounding), [a, b]) => match b.as_number().filter(|&divisor| divisor > 0) {
                Some(divisor) if is_plain => Some(self.divide(a, divisor, rounding)),
                Some(divisor) if bits == 64 => {
                    self.unsigned_quotient(&(a + if rounding == Rounding::Up { divisor - 1 } else { 0 }), divisor)
                }
                _ => (self.is_natural(a) && self.is_natural(b)).then(|| self.up_to(a.clone())),
            },
            (Arithmetic::Remainder, [a, b]) if self.is_natural(b) => {
                let lower: Polynomial = if is_unsigned || self.is_natural(a) { Polynomial::default() } else { -b };
                Some(self.unknown([Some(lower), Some(b + -1)], false))
            }
            (Arithmetic::Max, _) if is_plain => Some(self.extreme(Side::Upper, operands.to_vec())),
            (Arithmetic::Min, _) if is_plain => Some(self.extreme(Side::Lower, operands.to_vec())),
            (Arithmetic::Min | Arithmetic::And, _) => {
                let cap: &Polynomial = operands.iter().rfind(|operand| self.is_natural(operand))?;
                Some(self.up_to(cap.clone()))
            }
            (Arithmetic::Compare(orders), [a, b]) if is_plain => Some(self.compare(a, b, orders)),
            _ => None,
        }
    }

    /// Some number from zero to `most`.
    pub(super) fn up_to(&mut self, most: Polynomial) -> Polynomial {
        self.unknown([Some(Polynomial::default()), Some(most)], true)
    }

    pub(super) fn divide(&mut self, dividend: &Polynomial, divisor: i128, rounding: Rounding) -> Polynomial {
        match rounding {
            Rounding::Up => self.quotient(&(dividend + (divisor - 1)), divisor),
            Rounding::TowardsZero if !self.is_natural(dividend) => {
                let [down, up] = [Rounding::Down, Rounding::Up].map(|way| self.divide(dividend, divisor, way));
                let below: Polynomial = self.extreme(Side::Lower, [up, Polynomial::default()]);
                self.extreme(Side::Upper, [down, below])
            }
            Rounding::Down | Rounding::TowardsZero => self.quotient(dividend, divisor),
        }
    }

    /// 1 if the value is above zero, and else 0.
    pub(super) fn is_positive(&mut self, value: Polynomial) -> Polynomial {
        let natural: Polynomial = self.clamp(value);
        self.extreme(Side::Lower, [natural, Polynomial::number(1)])
    }

    pub(super) fn not(&mut self, truth: &Polynomial) -> Polynomial {
        self.clamp(&-truth + 1)
    }

    fn compare(&mut self, a: &Polynomial, b: &Polynomial, orders: &[Ordering]) -> Polynomial {
        let margins =
            orders.iter().filter(|order| order.is_ne()).map(|order| if order.is_lt() { b - a } else { a - b });
        let margin: Polynomial = match orders {
            [Ordering::Equal] => self.extreme(Side::Lower, [a - b, b - a]),
            _ => self.extreme(Side::Upper, margins),
        };
        self.is_positive(&margin + i128::from(orders.contains(&Ordering::Equal)))
    }

    /// The least or the greatest result of the map.
    pub(super) fn apply(&mut self, map: &AffineMap, operands: &[Polynomial], side: Side) -> Option<Polynomial> {
        let (dims, symbols) = operands.split_at_checked(map.dims as usize)?;
        let results = map.results.iter().map(|expr| self.evaluate(expr, dims, symbols));
        let results: Vec<Polynomial> = results.collect::<Option<_>>()?;
        Some(self.extreme(side, results))
    }

    /// Recurses over the nesting of the expression, which the parser limits.
    fn evaluate(&mut self, expr: &AffineExpr, dims: &[Polynomial], symbols: &[Polynomial]) -> Option<Polynomial> {
        let (op, left, right) = match expr {
            AffineExpr::Dim(index) => return dims.get(*index as usize).cloned(),
            AffineExpr::Symbol(index) => return symbols.get(*index as usize).cloned(),
            AffineExpr::Constant(number) => return Some(Polynomial::number(*number)),
            AffineExpr::Binary(op, left, right) => (op, left, right),
        };
        let operands = [self.evaluate(left, dims, symbols)?, self.evaluate(right, dims, symbols)?];
        let arithmetic = match op {
            AffineOp::Add => (Arithmetic::Add, false),
            AffineOp::Mul => (Arithmetic::Multiply, false),
            AffineOp::Mod => (Arithmetic::Remainder, true),
            AffineOp::FloorDiv => (Arithmetic::Divide(Rounding::Down), false),
            AffineOp::CeilDiv => (Arithmetic::Divide(Rounding::Up), false),
        };
        self.compute(arithmetic, &operands, 64)
    }
}
