//! Seeded chains of arithmetic, whose formulas and bounds are held against plain integers.

use std::cmp::Ordering;

use fastrand::Rng;

use super::{Atom, Formulas, Node, Polynomial, Side};
use crate::analysis::sizes::Size;
use crate::dialect::arithmetic::{Arithmetic, Rounding};
use crate::ir::Map;

/// `known` has the inputs and the unknowns.
fn evaluate(formulas: &Formulas, known: &Map<Atom, i128>, value: &Polynomial) -> i128 {
    let sum = |atoms: &Map<Atom, i128>, value: &Polynomial| -> i128 {
        value.terms().map(|(factors, scale)| factors.iter().map(|atom| atoms[atom]).product::<i128>() * scale).sum()
    };
    let mut atoms: Map<Atom, i128> = known.clone();
    for atom in formulas.atoms_of([value]) {
        let number: i128 = match formulas.node(atom) {
            Node::Input(_) | Node::Unknown(_) => known[&atom],
            Node::Extreme(Side::Upper, operands) => operands.iter().map(|it| sum(&atoms, it)).max().unwrap(),
            Node::Extreme(Side::Lower, operands) => operands.iter().map(|it| sum(&atoms, it)).min().unwrap(),
            Node::Quotient { dividend, divisor, .. } => sum(&atoms, dividend).div_euclid(*divisor),
        };
        atoms.insert(atom, number);
    }
    sum(&atoms, value)
}

#[test]
fn formulas_are_exact_and_their_bounds_hold() {
    let (mut asked, mut bounded) = (0, 0);
    for seed in 0..300 {
        let (mut random, mut formulas, mut known) = (Rng::with_seed(seed), Formulas::default(), Map::default());
        let mut values: Vec<(Polynomial, i128)> = Vec::new();
        for number in 0..3 {
            let actual: i128 = random.i128(if number < 2 { 0 } else { -9 }..9);
            values.push((formulas.input(Size::Number(number), number < 2, 0, 4.0), actual));
            known.insert(number as Atom, actual);
        }
        for _ in 0..16 {
            let [(a, x), (b, y)] = [0, 1].map(|_| values[random.usize(..values.len())].clone());
            let (number, choice) = (random.i128(1..7), random.usize(..12));
            let mut compute = |op, right: &Polynomial| formulas.compute((op, false), &[a.clone(), right.clone()], 64);
            let (value, actual) = match choice {
                0 => (compute(Arithmetic::Add, &b), x + y),
                1 => (compute(Arithmetic::Subtract, &b), x - y),
                2 => (compute(Arithmetic::Multiply, &b), x * y),
                3 => (compute(Arithmetic::Max, &b), x.max(y)),
                4 => (compute(Arithmetic::Min, &b), x.min(y)),
                5 => (compute(Arithmetic::Add, &Polynomial::number(number - 3)), x + number - 3),
                6 => (compute(Arithmetic::Divide(Rounding::TowardsZero), &Polynomial::number(number)), x / number),
                7 => (compute(Arithmetic::Compare(&[Ordering::Less, Ordering::Equal]), &b), (x <= y).into()),
                8 => (compute(Arithmetic::Compare(&[Ordering::Equal]), &b), (x == y).into()),
                9 => (Some(formulas.round_up(&a, 1 << number)), (x + (1 << number) - 1) >> number << number),
                _ => {
                    let (range, actual) = (if x <= y { [a, b] } else { [b, a] }, random.i128(x.min(y)..=x.max(y)));
                    known.insert(formulas.next_level() - 1, actual);
                    let is_tight: bool = range[0] == range[1];
                    let unknown: Polynomial = formulas.unknown(range.map(Some), false);
                    is_tight.then(|| known.remove(&(formulas.next_level() - 1)));
                    (Some(unknown), actual)
                }
            };
            let Some(value) = value.filter(|value| value.degree() < 3 && actual.abs() < 1000) else { continue };
            assert_eq!(evaluate(&formulas, &known, &value), actual, "seed {seed}");
            assert!(actual >= 0 || !formulas.is_natural(&value), "seed {seed}");
            let [lower, upper] = Side::BOTH.map(|side| formulas.bound(&value, side, 1));
            (asked, bounded) = (asked + 1, bounded + usize::from(upper.is_some()));
            assert!(lower.is_none_or(|lower| evaluate(&formulas, &known, &lower) <= actual), "seed {seed}");
            if let Some(upper) = upper.map(|upper| formulas.clamp(upper)) {
                let coarse: Polynomial = formulas.coarse(&upper);
                let [upper, coarse] = [upper, coarse].map(|bound| evaluate(&formulas, &known, &bound));
                assert!(actual <= upper && upper <= coarse, "seed {seed}");
            }
            values.push((value, actual));
        }
    }
    assert!(bounded * 100 >= asked * 99, "{bounded} of {asked}");
}
