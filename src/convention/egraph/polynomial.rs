//! Polynomials over e-classes. Coefficients wrap as an index does, so equal polynomials are equal under overflow too.

use std::collections::BTreeMap;

use egg::Id;

use crate::ir::List;

const MOST_TERMS: usize = 12;
const HIGHEST_DEGREE: usize = 4;

/// By its sorted factors, the coefficient of each term. None is zero.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Polynomial(BTreeMap<List<Id>, i64>);

impl Polynomial {
    pub fn number(number: i64) -> Polynomial {
        Polynomial((number != 0).then(|| (List::new(), number)).into_iter().collect())
    }

    pub fn variable(class: Id) -> Polynomial {
        Polynomial(BTreeMap::from([(List::from_elem(class, 1), 1)]))
    }

    /// None if it is too large.
    fn sum(terms: impl Iterator<Item = (List<Id>, i64)>) -> Option<Polynomial> {
        let mut sum: BTreeMap<List<Id>, i64> = BTreeMap::new();
        for (mut factors, coefficient) in terms {
            factors.sort_unstable();
            let total: &mut i64 = sum.entry(factors).or_default();
            *total = total.wrapping_add(coefficient);
        }
        sum.retain(|_, coefficient| *coefficient != 0);
        (sum.len() <= MOST_TERMS && sum.keys().all(|factors| factors.len() <= HIGHEST_DEGREE))
            .then_some(Polynomial(sum))
    }

    pub fn terms(&self) -> impl Iterator<Item = (&[Id], i64)> {
        self.0.iter().map(|(factors, &coefficient)| (&factors[..], coefficient))
    }

    /// The one term, unless there are several. Zero is a term without factors.
    pub fn as_term(&self) -> Option<(&[Id], i64)> {
        (self.0.len() <= 1).then(|| self.terms().next().unwrap_or((&[], 0)))
    }

    /// `self + scale * other`.
    pub fn plus(&self, scale: i64, other: &Polynomial) -> Option<Polynomial> {
        let scaled = other.terms().map(|(factors, coefficient)| (factors, coefficient.wrapping_mul(scale)));
        Polynomial::sum(self.terms().chain(scaled).map(|(factors, coefficient)| (factors.into(), coefficient)))
    }

    pub fn times(&self, other: &Polynomial) -> Option<Polynomial> {
        Polynomial::sum(self.terms().flat_map(|(ours, a)| {
            other.terms().map(move |(theirs, b)| (ours.iter().chain(theirs).copied().collect(), a.wrapping_mul(b)))
        }))
    }

    /// Rounded down, if the divisor is one term that divides all terms but the constant. Neither may overflow.
    pub fn over(&self, divisor: &Polynomial) -> Option<Polynomial> {
        let (common, scale) = divisor.as_term().filter(|&(_, scale)| scale > 0)?;
        let divided = |(factors, coefficient): (&[Id], i64)| {
            let mut rest: List<Id> = factors.into();
            for factor in common {
                rest.remove(rest.iter().position(|other| other == factor)?);
            }
            (factors.is_empty() || coefficient % scale == 0).then_some((rest, coefficient.div_euclid(scale)))
        };
        Polynomial::sum(self.terms().map(divided).collect::<Option<Vec<_>>>()?.into_iter())
    }
}
