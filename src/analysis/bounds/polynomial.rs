//! Polynomials with whole coefficients. They do not wrap, so they can be ordered.

use std::ops::{Add, Neg, Sub};

use crate::ir::List;

/// A variable, which [`Formulas`](super::formulas::Formulas) gives its meaning.
pub(crate) type Atom = u32;

/// The coefficient of each product of atoms. Products and their factors are sorted, and no coefficient is zero.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Polynomial(Vec<(List<Atom>, i128)>);

impl Polynomial {
    pub fn number(number: impl Into<i128>) -> Polynomial {
        Polynomial::term(&[], number.into())
    }

    pub fn term(factors: &[Atom], coefficient: i128) -> Polynomial {
        Polynomial::sum([(factors.into(), coefficient)])
    }

    pub fn sum(terms: impl IntoIterator<Item = (List<Atom>, i128)>) -> Polynomial {
        let mut terms: Vec<(List<Atom>, i128)> = terms.into_iter().collect();
        terms.iter_mut().for_each(|(factors, _)| factors.sort_unstable());
        terms.sort_unstable();
        terms.dedup_by(|next, kept| next.0 == kept.0 && (kept.1 += next.1, true).1);
        terms.retain(|&(_, coefficient)| coefficient != 0);
        Polynomial(terms)
    }

    pub fn terms(&self) -> impl ExactSizeIterator<Item = (&[Atom], i128)> + Clone {
        self.0.iter().map(|(factors, coefficient)| (&factors[..], *coefficient))
    }

    /// With repeats.
    pub fn atoms(&self) -> impl Iterator<Item = Atom> + '_ {
        self.terms().flat_map(|(factors, _)| factors).copied()
    }

    pub fn coefficient(&self, factors: &[Atom]) -> i128 {
        self.0.binary_search_by(|term| term.0[..].cmp(factors)).map_or(0, |at| self.0[at].1)
    }

    pub fn as_number(&self) -> Option<i128> {
        self.atoms().next().is_none().then(|| self.coefficient(&[]))
    }

    pub fn degree(&self) -> usize {
        self.terms().map(|(factors, _)| factors.len()).max().unwrap_or(0)
    }

    /// The greatest magnitude of a coefficient.
    pub fn height(&self) -> i128 {
        self.terms().map(|(_, coefficient)| coefficient.abs()).max().unwrap_or(0)
    }

    /// Changes each coefficient.
    pub fn map(&self, change: impl Fn(&[Atom], i128) -> i128) -> Polynomial {
        Polynomial::sum(self.terms().map(|(factors, coefficient)| (factors.into(), change(factors, coefficient))))
    }

    /// None if a coefficient would be so large that a sum of such might not fit in an index.
    pub fn times(&self, other: &Polynomial) -> Option<Polynomial> {
        let products = self.terms().flat_map(|(ours, a)| {
            other.terms().map(move |(theirs, b)| {
                let coefficient: i128 = a.checked_mul(b).filter(|&product| product.abs() < 1 << 52)?;
                Some((ours.iter().chain(theirs).copied().collect(), coefficient))
            })
        });
        Some(Polynomial::sum(products.collect::<Option<Vec<_>>>()?))
    }
}

impl Add for &Polynomial {
    type Output = Polynomial;

    fn add(self, other: &Polynomial) -> Polynomial {
        Polynomial::sum(self.0.iter().chain(&other.0).cloned())
    }
}

impl Add<i128> for &Polynomial {
    type Output = Polynomial;

    fn add(self, number: i128) -> Polynomial {
        self + &Polynomial::number(number)
    }
}

impl Neg for &Polynomial {
    type Output = Polynomial;

    fn neg(self) -> Polynomial {
        self.map(|_, coefficient| -coefficient)
    }
}

impl Sub for &Polynomial {
    type Output = Polynomial;

    fn sub(self, other: &Polynomial) -> Polynomial {
        self + &-other
    }
}
