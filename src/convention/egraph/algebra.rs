//! Normal forms and bounds of sizes, for the rules of `rewrites/sizes.rules`.
//!
//! Rules for associativity and commutativity would fill the e-graph with every order of every sum. A normal form
//! finds the same equalities, and adds no term.

use egg::Id;

use super::item::Item;
use super::language::Node;
use super::polynomial::Polynomial;
use super::slice::Slice;
use crate::convention::rules::vocabulary::{Head, Symbol};
use crate::ir::Map;

/// The sizes of a parameter that are not zero multiply to no more than this, since its elements are in memory.
const MOST_ELEMENTS: i64 = 1 << 48;
/// A class that lies deeper in a term is a variable of it.
const DEEPEST: usize = 48;

const OPERATORS: [Symbol; 4] = [Symbol::Sum, Symbol::Difference, Symbol::Product, Symbol::Quotient];

/// The least and the greatest value, as signed numbers.
type Bounds = [i64; 2];

const ANY: Bounds = [i64::MIN, i64::MAX];

/// It holds until the e-graph changes.
pub(super) struct Algebra<'s, 'a> {
    slice: &'s Slice<'a>,
    forms: Map<Id, Polynomial>,
    /// By variable, its bounds and the parameter that it is a size of.
    variables: Map<Id, (Bounds, Option<usize>)>,
    /// By class, a number or another class of the same normal form.
    equals: Option<Map<Id, Item>>,
    depth: usize,
}

impl<'s, 'a> Algebra<'s, 'a> {
    pub fn new(slice: &'s Slice<'a>) -> Algebra<'s, 'a> {
        Algebra { slice, forms: Map::default(), variables: Map::default(), equals: None, depth: 0 }
    }

    /// What the class equals once its terms are collected, or else the class itself.
    pub fn collected(&mut self, class: Id) -> Option<Item> {
        if self.equals.is_none() {
            self.equals = Some(self.find_equals());
        }
        Some(self.equals.as_ref()?.get(&self.slice.graph.egg.find(class)).copied().unwrap_or(Item::Class(class)))
    }

    pub fn range(&mut self, class: Id) -> Bounds {
        let form: Polynomial = self.form(class);
        self.bounds(&form).unwrap_or(ANY)
    }

    pub fn never_exceeds(&mut self, a: Id, b: Id) -> bool {
        let (a, b) = (self.form(a), self.form(b));
        let mut is_below = || {
            let ([_, most], [least, _]) = (self.bounds(&a)?, self.bounds(&b)?);
            // Coefficients that wrapped would not tell the true difference.
            let is_small =
                |form: &Polynomial| form.terms().all(|(_, coefficient)| coefficient.unsigned_abs() < 1 << 62);
            Some(most <= least || (is_small(&a) && is_small(&b) && self.bounds(&b.plus(-1, &a)?)?[0] >= 0))
        };
        a == b || is_below() == Some(true)
    }

    fn find_equals(&mut self) -> Map<Id, Item> {
        let graph = &self.slice.graph;
        let having = |&symbol: &Symbol| graph.egg.classes_for_op(&Some(Head::Symbol(symbol))).into_iter().flatten();
        let mut classes: Vec<Id> = OPERATORS.iter().flat_map(having).collect();
        classes.sort_unstable();
        classes.dedup();
        let (mut first, mut equals): (Map<Polynomial, Id>, Map<Id, Item>) = Default::default();
        for class in classes {
            for form in graph.egg[class].nodes.iter().filter_map(|node| self.form_of(node)) {
                let other: Id = match form.as_term() {
                    Some((&[], number)) if graph.as_number(class) == Some(number) => continue,
                    Some((&[], number)) => {
                        equals.insert(class, Item::Literal(Head::Number(number)));
                        continue;
                    }
                    Some((&[variable], 1)) => variable,
                    _ => *first.entry(form).or_insert(class),
                };
                if other != class {
                    equals.entry(class).or_insert(Item::Class(other));
                }
            }
        }
        equals
    }

    fn form(&mut self, class: Id) -> Polynomial {
        let graph = &self.slice.graph;
        let class: Id = graph.egg.find(class);
        if let Some(known) = graph.as_number(class).map(Polynomial::number).or_else(|| self.forms.get(&class).cloned())
        {
            return known;
        }
        let variable: Polynomial = Polynomial::variable(class);
        if self.depth >= DEEPEST {
            return variable;
        }
        // A class may be made from itself, and is a variable there.
        self.forms.insert(class, variable.clone());
        if self.measured_param(class).is_some() || graph.with_symbol(class, Symbol::Arg).next().is_some() {
            return variable;
        }
        self.depth += 1;
        let form: Polynomial = graph.egg[class].nodes.iter().find_map(|node| self.form_of(node)).unwrap_or(variable);
        self.depth -= 1;
        self.forms.insert(class, form.clone());
        form
    }

    fn form_of(&mut self, node: &Node) -> Option<Polynomial> {
        let operator: Symbol = OPERATORS.into_iter().find(|&operator| node.head == Head::Symbol(operator))?;
        let (a, b) = (self.form(node.children[0]), self.form(node.children[1]));
        if operator == Symbol::Quotient {
            a.over(&b).filter(|_| self.bounds(&a).is_some() && self.bounds(&b).is_some())
        } else if operator == Symbol::Product {
            a.times(&b)
        } else {
            a.plus(if operator == Symbol::Sum { 1 } else { -1 }, &b)
        }
    }

    /// None if it may overflow.
    fn bounds(&mut self, form: &Polynomial) -> Option<Bounds> {
        let mut total: Bounds = [0, 0];
        for (factors, coefficient) in form.terms() {
            let (mut term, mut previous): (Bounds, Vec<(Id, Option<usize>)>) = ([coefficient; 2], Vec::new());
            for &factor in factors {
                let ([low, high], param) = self.variable(factor);
                // The bound on one size of a parameter is also that on the product of several.
                let is_counted: bool = param.is_some()
                    && previous.iter().any(|&(_, other)| other == param)
                    && previous.iter().all(|&(other, _)| other != factor);
                let [low, high] = if is_counted { [0, 1] } else { [low, high] };
                let corners: [i64; 4] = [
                    term[0].checked_mul(low)?,
                    term[0].checked_mul(high)?,
                    term[1].checked_mul(low)?,
                    term[1].checked_mul(high)?,
                ];
                term = [corners.into_iter().min()?, corners.into_iter().max()?];
                previous.push((factor, param));
            }
            total = [total[0].checked_add(term[0])?, total[1].checked_add(term[1])?];
        }
        Some(total)
    }

    fn variable(&mut self, class: Id) -> (Bounds, Option<usize>) {
        if let Some(known) = self.variables.get(&class).copied().or((self.depth >= DEEPEST).then_some((ANY, None))) {
            return known;
        }
        let graph = &self.slice.graph;
        self.variables.insert(class, (ANY, None));
        let stated: Option<i64> = graph.stated_bounds(class).filter_map(|bound| graph.as_number(bound)).min();
        let quotient = graph
            .with_symbol(class, Symbol::Quotient)
            .find_map(|children| Some((children[0], graph.as_number(children[1]).filter(|&divisor| divisor > 0)?)));
        self.depth += 1;
        let known: (Bounds, Option<usize>) = match (stated, self.measured_param(class), quotient) {
            (Some(most), ..) => ([0, most], None),
            (_, Some((param, most)), _) => ([0, most], Some(param)),
            (.., Some((dividend, divisor))) => (self.range(dividend).map(|bound| bound.div_euclid(divisor)), None),
            _ => (ANY, None),
        };
        self.depth -= 1;
        self.variables.insert(class, known);
        known
    }

    /// The parameter that the class is a size of, and a bound on that. Any other buffer may exist only in a branch,
    /// outside which its size could be any number.
    fn measured_param(&self, class: Id) -> Option<(usize, i64)> {
        let Slice { module, graph, param_types, .. } = self.slice;
        graph.with_symbol(class, Symbol::Dim).find_map(|dim| {
            let mut values = graph.with_symbol(dim[0], Symbol::Buffer);
            let param: usize =
                values.find_map(|value| graph.as_index(graph.with_symbol(value[0], Symbol::Arg).next()?[0]))?;
            let stated = module.shape(*param_types.get(param)?)?.iter().filter(|&&size| size > 0);
            Some((param, stated.fold(MOST_ELEMENTS, |most, size| most / size))).filter(|&(_, most)| most > 0)
        })
    }
}
