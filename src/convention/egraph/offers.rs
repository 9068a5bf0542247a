//! Checks each choice that a rule proposed against the conditions of its convention.

use std::sync::Arc;

use egg::Id;

use super::item::Item;
use super::language::Node;
use super::matcher::Matcher;
use super::slice::Slice;
use super::terms::Extractor;
use crate::convention::instance::{Datum, Instance};
use crate::convention::rules::Rule;
use crate::convention::rules::convention::{Convention, Covered, Known, Test};
use crate::convention::rules::vocabulary::{Head, Symbol};
use crate::convention::slot::Slot;
use crate::ir::{List, Map};

/// A choice that a rule added to a slot's class.
pub(super) struct Proposal<'r> {
    /// Its place in `Slice::slots`.
    pub slot: usize,
    pub conventions: &'r [Arc<Convention>],
    pub arguments: List<Id>,
    pub rule: &'r Rule,
}

/// Why a proposal is not offered.
pub(super) enum Refusal {
    /// It may be true, but is of no use here.
    Unusable(String),
    /// The rule claimed something that is not known to hold.
    Illegal(String),
}

/// Pairs of classes that a choice needs to be equal, for explanations.
pub(super) type Grounds = Vec<(Id, Id)>;

pub(super) type Checked<T> = Result<T, Refusal>;

impl Slice<'_> {
    /// The first of the proposal's conventions that fits, or else why the last does not.
    pub fn check(
        &mut self,
        proposal: &Proposal,
        first_results: &Map<Id, usize>,
        grounds: &mut Grounds,
    ) -> Checked<Instance> {
        let own: Head = self.graph.egg.id_to_node(self.slots[proposal.slot].1).head;
        let mut checked = Err(Refusal::Illegal("it is no choice for this kind of slot".into()));
        for convention in
            proposal.conventions.iter().filter(|convention| Head::Symbol(convention.slots[0].symbol) == own)
        {
            grounds.clear();
            checked = self.instance(convention, proposal, first_results, grounds);
            if !matches!(checked, Err(Refusal::Illegal(_))) {
                break;
            }
        }
        checked
    }

    fn instance(
        &mut self,
        convention: &Arc<Convention>,
        proposal: &Proposal,
        first_results: &Map<Id, usize>,
        grounds: &mut Grounds,
    ) -> Checked<Instance> {
        let (mut classes, mut slots) = (proposal.arguments.to_vec(), List::new());
        for covered in &convention.slots {
            let found =
                if slots.is_empty() { Some(self.slots[proposal.slot]) } else { self.find_slot(covered, &classes) };
            let found =
                found.filter(|&(slot, class)| !slots.contains(&slot) && self.bind(covered, class, &mut classes));
            slots.push(
                found
                    .ok_or_else(|| Refusal::Illegal("the position is not that of a buffer that it may name".into()))?
                    .0,
            );
        }
        for condition in &convention.conditions {
            if !self.passes(&condition.test, &classes, grounds) {
                return Err(if condition.is_required { Refusal::Illegal } else { Refusal::Unusable }(
                    condition.otherwise.clone(),
                ));
            }
        }
        let mut arguments: Vec<Option<Datum>> = Vec::new();
        for (name, &class) in convention.variables.iter().zip(&classes) {
            let datum = || {
                self.datum(class, slots[0], first_results, grounds)
                    .ok_or_else(|| Refusal::Unusable(format!("the caller could not compute {name} from its operands")))
            };
            arguments.push(convention.needs(name).then(datum).transpose()?);
        }
        Ok(Instance { convention: convention.clone(), arguments, slots })
    }

    fn find_slot(&self, covered: &Covered, classes: &[Id]) -> Option<(Slot, Id)> {
        let index: usize = self.graph.as_index(classes[covered.pattern[0]?])?;
        let wanted: Slot = if covered.symbol == Symbol::Param { Slot::Param(index) } else { Slot::Result(index) };
        Some(self.slots[self.slots.binary_search_by_key(&wanted, |&(slot, _)| slot).ok()?])
    }

    /// Returns whether the variables that were bound already agree with the slot.
    fn bind(&self, covered: &Covered, slot: Id, classes: &mut Vec<Id>) -> bool {
        let children = self.graph.egg.id_to_node(slot).children.iter();
        children.zip(&covered.pattern).filter_map(|(&child, variable)| Some((child, (*variable)?))).all(
            |(child, variable)| {
                classes.extend((variable == classes.len()).then_some(child));
                self.graph.same(classes[variable], child)
            },
        )
    }

    fn passes(&mut self, test: &Test, classes: &[Id], grounds: &mut Grounds) -> bool {
        match test {
            Test::Holds(term) => !self.evaluate(term, classes).is_empty(),
            Test::Fails(term) => self.evaluate(term, classes).is_empty(),
            Test::Same(a, b) => {
                let (left, right) = (self.evaluate(a, classes), self.evaluate(b, classes));
                let mut pairs = left.iter().flat_map(|&a| right.iter().map(move |&b| (a, b)));
                pairs.find(|&(a, b)| self.graph.same(a, b)).map(|pair| grounds.push(pair)).is_some()
            }
        }
    }

    /// All that the term gives. Of an argument that gives several, the first counts.
    fn evaluate(&mut self, term: &Known, classes: &[Id]) -> List<Id> {
        let mut all = |terms: &[Known]| {
            terms.iter().map(|term| self.evaluate(term, classes).first().copied()).collect::<Option<List<Id>>>()
        };
        match term {
            Known::Variable(variable) => List::from_elem(classes[*variable], 1),
            Known::Node(head, children) => all(children)
                .map(|children| self.graph.egg.add_uncanonical(Node { head: *head, children }))
                .into_iter()
                .collect(),
            Known::Computed(function, arguments) => {
                let Some(arguments) = all(arguments) else { return List::new() };
                let arguments: List<Item> = arguments.into_iter().map(Item::Class).collect();
                let matcher = Matcher::new(self, 0);
                let (mut items, missing) = (matcher.compute(function, &arguments), matcher.missing.take());
                items.extend(missing.iter().map(|tree| Item::Class(self.graph.add_tree(tree))));
                let class = |item: Item| match item {
                    Item::Class(class) => class,
                    Item::Literal(head) => self.graph.leaf(head),
                };
                items.into_iter().map(class).collect()
            }
        }
    }

    fn datum(&self, class: Id, slot: Slot, first_results: &Map<Id, usize>, grounds: &mut Grounds) -> Option<Datum> {
        let size = |size: Id| Extractor::new(self, first_results).size(size).map(Datum::of);
        match (self.graph.literal(class), self.graph.items(class), slot) {
            (Head::Text(text), ..) => Some(Datum::Text(text.as_str())),
            (Head::Type(ty), ..) => Some(Datum::Type(ty)),
            (_, Some(items), _) => {
                grounds.extend(items.iter().filter(|_| self.is_inspected()).map(|&item| (item, self.witness(item))));
                items.into_iter().map(size).collect::<Option<_>>().map(Datum::List)
            }
            (_, None, Slot::Result(index)) => {
                size(class).or_else(|| Extractor::new(self, first_results).rebuilt(class, index).map(Datum::Term))
            }
            (_, None, _) => size(class),
        }
    }
}
