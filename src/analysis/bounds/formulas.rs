//! Integers as polynomials over atoms: a function's inputs, unknowns within a range, extremes and quotients.
//!
//! A polynomial is *fixed* if no unknown takes part in it, so that it can be computed on entry to the function.

use super::polynomial::{Atom, Polynomial};
use crate::analysis::sizes::Size;
use crate::ir::{List, Map, Set};

/// A sum of more terms, or a product of more factors, becomes an atom before it grows further.
const TERM_LIMIT: usize = 32;
const DEGREE_LIMIT: usize = 6;
/// How many operands of an extreme are compared with each other.
const RIVAL_LIMIT: usize = 16;
/// How many atoms one search for a bound may replace, and how deeply they may be nested.
const STEP_LIMIT: usize = 2048;
const DEPTH_LIMIT: usize = 96;
/// Integer parameters from this one on share a bit, and nothing vouches for them.
pub(super) const LAST_SCALAR: u32 = 63;
/// Programs write "no limit" as a minimum with this or more.
const NO_LIMIT: i128 = i32::MAX as i128;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Side {
    Lower,
    Upper,
}

impl Side {
    pub const BOTH: [Side; 2] = [Side::Lower, Side::Upper];

    fn opposite(self) -> Side {
        Side::BOTH[1 - self as usize]
    }
}

/// By `Side`, the bounds that are known.
pub(crate) type Range = [Option<Polynomial>; 2];

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Node {
    /// An integer parameter, or the size of a parameter along an axis.
    Input(Size),
    /// Its range names only older unknowns.
    Unknown(Range),
    /// The least or the greatest. With one operand, it is a name for that.
    Extreme(Side, Vec<Polynomial>),
    /// Rounded down. The divisor is positive.
    Quotient { dividend: Polynomial, divisor: i128, is_unsigned: bool },
}

/// Zero for what is fixed. Otherwise it grows with the newest unknown that takes part.
pub(crate) type Level = u32;

struct Entry {
    node: Node,
    is_natural: bool,
    level: Level,
    /// A bit for each integer parameter that can make it as large as it likes.
    scalars: u64,
    /// What it is expected to be, if it is fixed.
    nominal: f64,
}

/// The atoms of one function. Those that an atom is made of are older than it.
#[derive(Default)]
pub(crate) struct Formulas {
    entries: Vec<Entry>,
    atoms: Map<Node, Atom>,
    /// Bounds of atoms, each of a lower level.
    bounds: Map<(Atom, Side), Polynomial>,
    steps: usize,
}

impl Node {
    pub fn operands(&self) -> &[Polynomial] {
        match self {
            Node::Input(_) | Node::Unknown(_) => &[],
            Node::Extreme(_, operands) => operands,
            Node::Quotient { dividend, .. } => std::slice::from_ref(dividend),
        }
    }
}

impl Formulas {
    fn entry(&self, atom: Atom) -> &Entry {
        &self.entries[atom as usize]
    }

    pub fn node(&self, atom: Atom) -> &Node {
        &self.entry(atom).node
    }

    /// Whether its form shows that it is never below zero.
    pub fn is_natural(&self, value: &Polynomial) -> bool {
        value.terms().all(|(factors, coefficient)| coefficient > 0 && self.are_natural(factors))
    }

    fn are_natural(&self, factors: &[Atom]) -> bool {
        factors.iter().all(|&atom| self.entry(atom).is_natural)
    }

    pub fn level(&self, value: &Polynomial) -> Level {
        value.atoms().map(|atom| self.entry(atom).level).max().unwrap_or(0)
    }

    /// The level of the next unknown.
    pub fn next_level(&self) -> Level {
        self.entries.len() as Level + 1
    }

    pub fn scalars(&self, value: &Polynomial) -> u64 {
        value.atoms().fold(0, |mask, atom| mask | self.entry(atom).scalars)
    }

    /// What a fixed value is where the inputs are as expected.
    pub fn nominal(&self, value: &Polynomial) -> f64 {
        let term = |(factors, coefficient): (&[Atom], i128)| {
            factors.iter().fold(coefficient as f64, |product, &atom| product * self.entry(atom).nominal)
        };
        value.terms().map(term).sum()
    }

    /// The atoms that the values are made of, oldest first.
    pub fn atoms_of<'a>(&self, values: impl IntoIterator<Item = &'a Polynomial>) -> Vec<Atom> {
        let (mut pending, mut seen) = (Vec::from_iter(values.into_iter().flat_map(Polynomial::atoms)), Set::default());
        while let Some(atom) = pending.pop() {
            if seen.insert(atom) {
                pending.extend(self.node(atom).operands().iter().flat_map(Polynomial::atoms));
            }
        }
        let mut atoms: Vec<Atom> = seen.into_iter().collect();
        atoms.sort_unstable();
        atoms
    }

    fn intern(&mut self, entry: Entry) -> Polynomial {
        let next: Atom = self.entries.len() as Atom;
        let atom: Atom = *self.atoms.entry(entry.node.clone()).or_insert(next);
        self.entries.extend((atom == next).then_some(entry));
        Polynomial::term(&[atom], 1)
    }

    pub fn input(&mut self, size: Size, is_natural: bool, scalars: u64, nominal: f64) -> Polynomial {
        self.intern(Entry { node: Node::Input(size), is_natural, level: 0, scalars, nominal })
    }

    pub fn unknown(&mut self, range: Range, is_natural: bool) -> Polynomial {
        if let [Some(lower), Some(upper)] = &range
            && lower == upper
        {
            return lower.clone();
        }
        let is_natural: bool = is_natural || range[0].as_ref().is_some_and(|lower| self.is_natural(lower));
        let level: Level = self.next_level();
        self.entries.push(Entry { node: Node::Unknown(range), is_natural, level, scalars: 0, nominal: 0.0 });
        Polynomial::term(&[level - 1], 1)
    }

    /// Gives an unknown a bound that was found after it was made.
    pub fn narrow(&mut self, unknown: &Polynomial, side: Side, bound: Polynomial) {
        for atom in unknown.atoms() {
            self.bounds.remove(&(atom, side));
            if let Node::Unknown(range) = &mut self.entries[atom as usize].node {
                range[side as usize] = Some(bound.clone());
            }
        }
    }

    /// The same value, with few enough terms to go on with.
    pub fn short(&mut self, value: Polynomial) -> Polynomial {
        let is_short: bool = value.terms().len() <= TERM_LIMIT && value.degree() <= DEGREE_LIMIT;
        if is_short { value } else { self.name_extreme(Side::Upper, vec![value]) }
    }

    /// None if a coefficient overflows.
    pub fn product(&mut self, a: &Polynomial, b: &Polynomial) -> Option<Polynomial> {
        Some(self.short(a.times(b)?))
    }

    /// The value, or zero if that is more.
    pub fn clamp(&mut self, value: Polynomial) -> Polynomial {
        self.extreme(Side::Upper, [value, Polynomial::default()])
    }

    /// The least or the greatest of the values. Of none, it is zero.
    pub fn extreme(&mut self, side: Side, values: impl IntoIterator<Item = Polynomial>) -> Polynomial {
        let mut values: Vec<Polynomial> = values.into_iter().collect();
        values.sort_unstable();
        values.dedup();
        values = self.winners(side, values);
        if values.len() > 1 {
            let flat: Vec<Polynomial> = values.iter().flat_map(|value| self.alternatives(side, value)).collect();
            let flat: Vec<Polynomial> = self.winners(side, flat);
            // Its operands may hide that it is natural.
            let keeps_sign: bool = self.is_natural_extreme(side, &flat) || !self.is_natural_extreme(side, &values);
            if flat.len() <= RIVAL_LIMIT && keeps_sign {
                values = flat;
            }
        }
        if values.len() <= 1 {
            return values.pop().unwrap_or_default();
        }
        // What all have in common is taken out, so that a multiple of an alignment shows as one.
        let common: Polynomial =
            values[0].map(|factors, _| values.iter().map(|value| value.coefficient(factors)).min().unwrap_or(0).max(0));
        let rests: Vec<Polynomial> = values.iter().map(|value| value - &common).collect();
        let twos = rests.iter().flat_map(Polynomial::terms).map(|(_, coefficient)| coefficient.trailing_zeros()).min();
        let twos: u32 = twos.unwrap_or(0);
        let mut rests: Vec<Polynomial> = rests.iter().map(|rest| rest.map(|_, number| number >> twos)).collect();
        rests.sort_unstable();
        &common + &self.name_extreme(side, rests).map(|_, number| number << twos)
    }

    fn is_natural_extreme(&self, side: Side, operands: &[Polynomial]) -> bool {
        let is_natural = |operand: &Polynomial| self.is_natural(operand);
        if side == Side::Upper { operands.iter().any(is_natural) } else { operands.iter().all(is_natural) }
    }

    fn name_extreme(&mut self, side: Side, operands: Vec<Polynomial>) -> Polynomial {
        let (masks, nominals) =
            (operands.iter().map(|it| self.scalars(it)), operands.iter().map(|it| self.nominal(it)));
        let is_capped: bool = side == Side::Lower && masks.clone().any(|mask| mask == 0);
        self.intern(Entry {
            is_natural: self.is_natural_extreme(side, &operands),
            level: operands.iter().map(|operand| self.level(operand)).max().unwrap_or(0),
            scalars: if is_capped { 0 } else { masks.fold(0, |all, mask| all | mask) },
            nominal: nominals.reduce(if side == Side::Upper { f64::max } else { f64::min }).unwrap_or(0.0),
            node: Node::Extreme(side, operands),
        })
    }

    /// Without the values that another is seen to be beyond.
    fn winners(&self, side: Side, values: Vec<Polynomial>) -> Vec<Polynomial> {
        let beats = |a: &Polynomial, b: &Polynomial| self.is_natural(&if side == Side::Upper { a - b } else { b - a });
        let mut kept: Vec<Polynomial> = Vec::new();
        for value in values {
            if kept.len() > RIVAL_LIMIT {
                kept.push(value);
            } else if !kept.iter().any(|rival| beats(rival, &value)) {
                kept.retain(|rival| !beats(&value, rival));
                kept.push(value);
            }
        }
        kept
    }

    /// Values whose extreme it is.
    fn alternatives(&self, side: Side, value: &Polynomial) -> Vec<Polynomial> {
        let opened = value.terms().find_map(|(factors, scale)| {
            let (&[atom], 1..=NO_LIMIT) = (factors, scale) else { return None };
            let Node::Extreme(inner, operands) = self.node(atom) else { return None };
            let (rest, scale) = (value - &Polynomial::term(factors, scale), Polynomial::number(scale));
            let fits: bool = *inner == side && (2..=RIVAL_LIMIT).contains(&operands.len());
            fits.then(|| operands.iter().map(|operand| Some(&rest + &operand.times(&scale)?)).collect())?
        });
        opened.unwrap_or_else(|| vec![value.clone()])
    }

    /// Rounded down. The divisor must be positive.
    pub fn quotient(&mut self, dividend: &Polynomial, divisor: i128) -> Polynomial {
        let variable = dividend.terms().filter(|(factors, _)| !factors.is_empty());
        if variable.clone().all(|(_, coefficient)| coefficient % divisor == 0) {
            return dividend.map(|_, coefficient| coefficient.div_euclid(divisor));
        }
        let twos: u32 = variable.map(|(_, number)| number.trailing_zeros()).fold(divisor.trailing_zeros(), u32::min);
        self.name_quotient(dividend.map(|_, coefficient| coefficient >> twos), divisor >> twos, false)
    }

    /// Of a dividend that is read as 64 bits without a sign.
    pub fn unsigned_quotient(&mut self, dividend: &Polynomial, divisor: i128) -> Option<Polynomial> {
        match self.is_natural(dividend) || divisor == 1 {
            true => Some(self.quotient(dividend, divisor)),
            false => (self.level(dividend) == 0).then(|| self.name_quotient(dividend.clone(), divisor, true)),
        }
    }

    fn name_quotient(&mut self, dividend: Polynomial, divisor: i128, is_unsigned: bool) -> Polynomial {
        self.intern(Entry {
            is_natural: is_unsigned || self.is_natural(&dividend),
            level: self.level(&dividend),
            // A dividend just below zero makes it huge.
            scalars: self.scalars(&dividend) | u64::from(is_unsigned) << LAST_SCALAR,
            nominal: (self.nominal(&dividend) / divisor as f64).floor(),
            node: Node::Quotient { dividend, divisor, is_unsigned },
        })
    }

    /// The next multiple of `step`.
    pub fn round_up(&mut self, value: &Polynomial, step: u64) -> Polynomial {
        let step: i128 = step.into();
        let odd: Polynomial = value.map(|_, coefficient| if coefficient % step == 0 { 0 } else { coefficient });
        &(value - &odd) + &self.quotient(&(&odd + (step - 1)), step).map(|_, coefficient| coefficient * step)
    }

    /// A fixed value that is no less than this one, without the maxima and quotients of natural values.
    pub fn coarse(&self, value: &Polynomial) -> Polynomial {
        let mut plain: Map<Atom, (Polynomial, i128)> = Map::default();
        for atom in self.atoms_of([value]) {
            let operands: &[Polynomial] = self.node(atom).operands();
            let divisor: i128 = match *self.node(atom) {
                _ if !operands.iter().all(|operand| self.is_natural(operand)) => continue,
                Node::Extreme(Side::Upper, _) => 1,
                Node::Quotient { divisor, .. } => divisor,
                Node::Input(_) | Node::Unknown(_) | Node::Extreme(Side::Lower, _) => continue,
            };
            let cover = |all: Polynomial, next: Polynomial| &all + &(&next - &all).map(|_, more| more.max(0));
            let all = operands.iter().map(|it| self.substitute(&plain, it)).fold(Polynomial::default(), cover);
            let is_short: bool = all.terms().len() <= TERM_LIMIT * TERM_LIMIT;
            plain.extend(is_short.then_some((atom, (all, divisor))));
        }
        self.substitute(&plain, value)
    }

    /// Replaces atoms by fractions that are no less, and rounds the coefficients up.
    fn substitute(&self, fractions: &Map<Atom, (Polynomial, i128)>, value: &Polynomial) -> Polynomial {
        let term = |(factors, scale): (&[Atom], i128)| {
            let (mut product, mut divisor) = (Polynomial::number(scale), 1_i128);
            for &atom in factors {
                let (above, below) = fractions.get(&atom).cloned().unwrap_or((Polynomial::term(&[atom], 1), 1));
                (product.terms().len() * above.terms().len() <= TERM_LIMIT * TERM_LIMIT).then_some(())?;
                (product, divisor) = (product.times(&above)?, divisor.checked_mul(below)?);
            }
            let is_growing: bool = scale > 0 && self.are_natural(factors);
            is_growing.then(|| product.map(|_, coefficient| -(-coefficient).div_euclid(divisor)))
        };
        let terms = value.terms().map(|it| term(it).unwrap_or_else(|| Polynomial::term(it.0, it.1)));
        terms.fold(Polynomial::default(), |sum, term| &sum + &term)
    }

    /// A bound that is below the level `from`. It holds whenever the value is computed.
    pub fn bound(&mut self, value: &Polynomial, side: Side, from: Level) -> Option<Polynomial> {
        self.steps = STEP_LIMIT;
        self.eliminate(value.clone(), side, from, 0)
    }

    /// The newest unknowns go first, so that the older ones in their ranges can cancel.
    fn eliminate(&mut self, mut value: Polynomial, side: Side, from: Level, depth: usize) -> Option<Polynomial> {
        loop {
            let newest = value.atoms().map(|atom| (self.entry(atom).level, atom)).max();
            let Some((_, atom)) = newest.filter(|&(level, _)| level >= from) else { return Some(value) };
            self.steps = self.steps.checked_sub(1).filter(|_| depth < DEPTH_LIMIT)?;
            let mut sum: Polynomial = value.map(|factors, number| if factors.contains(&atom) { 0 } else { number });
            for term in value.terms().filter(|(factors, _)| factors.contains(&atom)) {
                sum = &sum + &self.bound_term(term, atom, side, depth)?;
            }
            value = sum;
            (value.terms().len() <= TERM_LIMIT * TERM_LIMIT).then_some(())?;
        }
    }

    fn bound_term(&mut self, term: (&[Atom], i128), atom: Atom, side: Side, depth: usize) -> Option<Polynomial> {
        let (factors, scale) = term;
        let others: List<Atom> = factors.iter().copied().filter(|&other| other != atom).collect();
        let (power, is_natural) = (factors.len() - others.len(), self.entry(atom).is_natural);
        let (mut product, base) = if self.are_natural(&others) && (power == 1 || is_natural) {
            let side: Side = if scale > 0 { side } else { side.opposite() };
            (Polynomial::term(&others, scale), self.bound_atom(atom, side, depth)?)
        } else {
            // Where a sign is open, magnitudes bound the product.
            let mut product = Polynomial::number(if side == Side::Upper { scale.abs() } else { -scale.abs() });
            for other in others.iter().map(|&other| Polynomial::term(&[other], 1)) {
                product = product.times(&self.extreme(Side::Upper, [-&other, other, Polynomial::default()]))?;
            }
            let [lower, upper] = Side::BOTH.map(|side| self.bound_atom(atom, side, depth));
            (product, self.extreme(Side::Upper, [-&lower?, upper?, Polynomial::default()]))
        };
        let base: Polynomial = if power > 1 { self.short(base) } else { base };
        for _ in 0..power {
            product = self.product(&product, &base)?;
        }
        Some(product)
    }

    fn bound_atom(&mut self, atom: Atom, side: Side, depth: usize) -> Option<Polynomial> {
        if let Some(known) = self.bounds.get(&(atom, side)) {
            return Some(known.clone());
        }
        let &Entry { ref node, level, is_natural, .. } = self.entry(atom);
        let found: Option<Polynomial> = match node.clone() {
            Node::Input(_) => None,
            Node::Unknown(range) => range[side as usize].clone(),
            Node::Extreme(kind, operands) => {
                let bounds = operands.into_iter().map(|operand| self.eliminate(operand, side, level, depth + 1));
                let bounds: Vec<Option<Polynomial>> = bounds.collect();
                let is_limit = |bound: &Polynomial| bound.as_number().is_none_or(|number| number.abs() < NO_LIMIT);
                let is_known: bool = match kind == side {
                    true => bounds.iter().all(Option::is_some),
                    false => bounds.iter().flatten().any(is_limit),
                };
                is_known.then(|| self.extreme(kind, bounds.into_iter().flatten()))
            }
            Node::Quotient { dividend, divisor, .. } => {
                self.eliminate(dividend, side, level, depth + 1).map(|bound| self.quotient(&bound, divisor))
            }
        };
        // The range of a value that is never computed may be empty, yet its sign has been counted on.
        let found: Option<Polynomial> = found.map(|bound| if is_natural { self.clamp(bound) } else { bound });
        self.bounds.extend(found.clone().map(|bound| ((atom, side), bound)));
        found.or_else(|| (is_natural && side == Side::Lower).then(Polynomial::default))
    }
}
