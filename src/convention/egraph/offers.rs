//! Checks each choice that a rule proposed against what is known of the values.

use egg::Id;

use super::saturate::Proposal;
use super::slice::{Returned, Slice};
use super::terms::Extractor;
use crate::convention::choice::{Choice, Ownership, Slot, Term};
use crate::convention::rules::vocabulary::{Head, Symbol};
use crate::ir::{DYNAMIC, Map, Type};

/// Why a proposal is not offered.
pub(super) enum Refusal {
    /// It may be true, but the caller could not compute a term or cast a buffer.
    Unusable(&'static str),
    /// The rule claimed something that is not known to hold.
    Illegal(&'static str),
}

/// Pairs of classes that a choice needs to be equal, for explanations.
pub(super) type Grounds = Vec<(Id, Id)>;

pub(super) type Checked<T> = Result<T, Refusal>;

fn require(holds: bool, otherwise: &'static str) -> Checked<()> {
    if holds { Ok(()) } else { Err(Refusal::Illegal(otherwise)) }
}

impl Slice<'_> {
    pub fn check(
        &mut self,
        proposal: &Proposal,
        first_results: &Map<Id, usize>,
        grounds: &mut Grounds,
    ) -> Checked<Choice> {
        let facts = self.facts;
        let is_proven = |proven: Option<Type>| match self.graph.literal(proposal.arguments[0]) {
            Head::Type(ty) if proven == Some(ty) => Ok(Choice::Layout(ty)),
            _ => Err(Refusal::Illegal("the type is not the one that is proven")),
        };
        match (self.slots[proposal.slot].0, proposal.choice) {
            (Slot::ParamLayout(index), Symbol::Layout) => is_proven(facts.params[index].proven),
            (Slot::ResultLayout(index), Symbol::Layout) => is_proven(facts.results[index].proven),
            (Slot::Param(index), Symbol::Unused) => {
                require(facts.params[index].is_ignored, "the function uses the parameter").map(|()| Choice::Unused)
            }
            (Slot::Temporaries, choice @ (Symbol::Scratch | Symbol::Workspace)) => {
                require(facts.has_temporaries, "the function has no temporaries")?;
                require(facts.packs || choice == Symbol::Scratch, "--workspace was not given")?;
                Ok(if choice == Symbol::Scratch { Choice::Scratch } else { Choice::Workspace })
            }
            (Slot::Result(index), _) => self.check_result(index, proposal, first_results, grounds),
            _ => Err(WRONG_SLOT),
        }
    }

    fn check_result(
        &mut self,
        index: usize,
        proposal: &Proposal,
        first_results: &Map<Id, usize>,
        grounds: &mut Grounds,
    ) -> Checked<Choice> {
        let (facts, ty) = (&self.facts.results[index], self.result_types[index]);
        let Some(Returned { whole, .. }) = self.results[index] else { return Err(WRONG_SLOT) };
        let castable = |from: Type| {
            let can_cast = from == ty || self.module.can_cast(from, ty);
            can_cast.then_some(()).ok_or(Refusal::Unusable("no cast leads from that buffer's type to the result's"))
        };
        match (proposal.choice, &proposal.arguments[..]) {
            (Symbol::Unused, _) => require(facts.is_unread, "a caller uses the result").map(|()| Choice::Unused),
            (Symbol::Borrowed, _) => require(facts.ownership == Ownership::Lent, "the function may own the result")
                .map(|()| Choice::Borrowed),
            (Symbol::Flagged, _) => {
                require(facts.ownership == Ownership::SometimesOwned, "the result's owner is the same on every path")?;
                Ok(Choice::Flagged)
            }
            (Symbol::AsArgument, &[param]) => {
                let param = self.buffer_position(param, self.param_types)?;
                castable(self.param_types[param])?;
                let buffer = self.argument(param).whole;
                self.require_same(whole, buffer, grounds, "the result is not always that parameter's buffer")?;
                Ok(Choice::AsArgument(param))
            }
            (Symbol::SameAs, &[earlier]) => {
                let earlier = self.buffer_position(earlier, &self.result_types[..index])?;
                castable(self.result_types[earlier])?;
                let buffer = self.results[earlier].as_ref().ok_or(WRONG_SLOT)?.whole;
                self.require_same(whole, buffer, grounds, "the two results are not always the same buffer")?;
                Ok(Choice::Recomputed(Term::Result(earlier)))
            }
            (Symbol::Recomputed, &[value]) => {
                let buffer = self.graph.add(Symbol::Buffer, &[value]);
                self.require_same(whole, buffer, grounds, "the result is not always that buffer")?;
                Extractor::new(self, first_results)
                    .rebuilt(value, index)
                    .map(Choice::Recomputed)
                    .ok_or(Refusal::Unusable("the caller could not rebuild it from its operands"))
            }
            (Symbol::InPlace, &[param]) => {
                let param = self.buffer_position(param, self.param_types)?;
                require(facts.donors.contains(&param), "the parameter may still be read")?;
                require(self.holds_same_elements(param, index), "the parameter has other elements or another rank")?;
                let sizes =
                    self.param_sizes(param).zip(self.results[index].as_ref().and_then(|result| result.sizes.clone()));
                let (offered, actual) = sizes.ok_or(UNRANKED)?;
                for (offered, actual) in offered.into_iter().zip(actual) {
                    self.require_same(actual, offered, grounds, "the parameter may have other sizes")?;
                }
                Ok(Choice::InPlace(param))
            }
            (Symbol::OutParam, &[sizes]) => self.check_out_param(index, sizes, None, first_results, grounds),
            (Symbol::OutSlice, &[sizes, layout]) => {
                let is_destination = facts.destination.map(Head::Type) == Some(self.graph.literal(layout));
                require(is_destination, "no caller copies the result into a slice of that type")?;
                self.check_out_param(index, sizes, facts.destination, first_results, grounds)
            }
            _ => Err(WRONG_SLOT),
        }
    }

    fn check_out_param(
        &self,
        index: usize,
        sizes: Id,
        layout: Option<Type>,
        first_results: &Map<Id, usize>,
        grounds: &mut Grounds,
    ) -> Checked<Choice> {
        let actual = self.results[index].as_ref().and_then(|result| result.sizes.as_ref());
        let (actual, offered) = actual.zip(self.graph.items(sizes)).ok_or(UNRANKED)?;
        require(actual.len() == offered.len(), "there is not one size per axis")?;
        let shape = self.module.shape(self.result_types[index]).unwrap_or_default();
        let mut is_bound = false;
        for ((&actual, &offered), &stated) in actual.iter().zip(&offered).zip(shape) {
            if !self.graph.same(actual, offered) {
                require(self.is_at_most(actual, offered), "a size is not the result's, nor known to bound it")?;
                if stated != DYNAMIC || layout.is_some() {
                    return Err(Refusal::Unusable("only a dynamic size of a whole buffer can be bounded"));
                }
                is_bound = true;
            }
            grounds.extend(self.graph.egg.are_explanations_enabled().then(|| (actual, self.witness(actual))));
        }
        let mut extractor = Extractor::new(self, first_results);
        let sizes = offered.iter().map(|&size| extractor.size(size)).collect::<Option<_>>();
        let sizes = sizes.ok_or(Refusal::Unusable("the caller could not compute a size from its operands"))?;
        Ok(Choice::OutParam { sizes, is_bound, layout })
    }

    fn is_at_most(&self, size: Id, bound: Id) -> bool {
        let graph = &self.graph;
        let parents = graph.egg[size].parents().map(|parent| graph.egg.id_to_node(parent));
        let stated = parents
            .filter(|node| node.head == Head::Symbol(Symbol::AtMost) && graph.same(node.children[0], size))
            .map(|node| node.children[1]);
        let is_below =
            |known: Id| graph.as_number(known).zip(graph.as_number(bound)).is_some_and(|(known, bound)| known <= bound);
        std::iter::once(size).chain(stated).any(|known| graph.same(known, bound) || is_below(known))
    }

    fn require_same(&self, a: Id, b: Id, grounds: &mut Grounds, otherwise: &'static str) -> Checked<()> {
        grounds.extend(self.graph.egg.are_explanations_enabled().then_some((a, b)));
        require(self.graph.same(a, b), otherwise)
    }

    fn buffer_position(&self, class: Id, types: &[Type]) -> Checked<usize> {
        let is_buffer = |&index: &usize| types.get(index).is_some_and(|&ty| self.module.memref(ty).is_some());
        self.graph
            .as_index(class)
            .filter(is_buffer)
            .ok_or(Refusal::Illegal("the position is not that of a buffer that it may name"))
    }

    /// Whether the two are memrefs that differ at most in their sizes and layouts.
    pub fn holds_same_elements(&self, param: usize, result: usize) -> bool {
        let kind = |types: &[Type], index: usize| {
            let memref = self.module.memref(*types.get(index)?)?;
            Some((memref.element, memref.space, memref.shape.as_ref()?.len()))
        };
        kind(self.param_types, param).is_some_and(|param| Some(param) == kind(self.result_types, result))
    }
}

const WRONG_SLOT: Refusal = Refusal::Illegal("it is no choice for this kind of slot");
const UNRANKED: Refusal = Refusal::Unusable("the result has no rank");
