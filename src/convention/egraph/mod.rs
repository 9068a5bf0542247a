//! Turns functions into the conventions that the rules offer for them.
//!
//! Each function gets an e-graph of its own, callees first. Value classes hold what is true under
//! any convention, and slot classes hold the choices. A call is a leaf, which is equated with what
//! its callee's summary says.

mod affine;
mod algebra;
mod aspect;
mod builtins;
mod claims;
mod inspect;
mod item;
mod joins;
mod language;
mod lower;
mod matcher;
mod offers;
mod polynomial;
mod recursion;
mod saturate;
mod saturator;
mod sites;
mod slice;
mod summary;
mod terms;
#[cfg(test)]
mod tests;
mod touched;

use aspect::{Half, Summaries};
pub(crate) use claims::{Claims, Class};
pub(crate) use inspect::{Inspection, Picture, Reasoning};
use lower::{Lowering, Sought};
use offers::{Proposal, Refusal};
pub(crate) use saturator::{Limit, Saturator, Statistics};
use sites::Sites;
use slice::Slice;

use super::facts::Facts;
use super::instance::Offer;
use super::rules::RuleSet;
use super::rules::program::Action;
use super::rules::vocabulary::{Head, Symbol};
use super::slot::{Round, Slot};
use crate::analysis::call_graph::CallGraph;
use crate::diagnostic::DiagnosticKind;
use crate::ir::{Module, Op, Set};

/// The slots of one function that have offers, in order.
pub(crate) type Slots = Vec<(Slot, Vec<Offer>)>;

impl<'a> Saturator<'a> {
    pub fn new(rules: &'a RuleSet) -> Saturator<'a> {
        Saturator::inspecting(rules, None)
    }

    /// Fills in `inspection`, which is several times slower.
    pub fn inspecting(rules: &'a RuleSet, inspection: Option<Inspection>) -> Saturator<'a> {
        let (choice_rules, value_rules) =
            rules.rules().partition(|rule| matches!(rule.program.action, Action::Offer(..)));
        let is_sought = |symbol: Symbol| rules.rules().any(|rule| rule.program.looks_for(Head::Symbol(symbol)));
        Saturator {
            sought: Sought { calls: is_sought(Symbol::Call), splits: is_sought(Symbol::Splits) },
            value_rules,
            choice_rules,
            sites: Sites::default(),
            summaries: Summaries::default(),
            limited: Set::default(),
            statistics: Statistics::default(),
            warnings: Vec::new(),
            inspection,
        }
    }

    /// The slots of a function in a round that needs no values.
    pub fn early_slots(
        &mut self,
        module: &Module,
        calls: &CallGraph,
        function: Op,
        facts: &Facts,
        round: Round,
    ) -> Slots {
        let mut slice = Slice::new(module, calls, function, facts, self.inspects(function));
        slice.add_early_slots(round);
        slice.base_size = slice.graph.egg.nodes().len();
        slice.graph.rebuild();
        self.offers(slice)
    }

    /// The other slots of each function of one of `calls.components()`, which must come callees
    /// first. `facts` has an entry per function.
    pub fn component(&mut self, module: &Module, calls: &CallGraph, functions: &[Op], facts: &[Facts]) -> Vec<Slots> {
        let is_called = |function: Op| !calls.call_sites(function).is_empty();
        let is_wanted = facts[0].is_changeable || is_called(functions[0]) || self.inspects(functions[0]);
        if module.is_external(functions[0]) || !is_wanted {
            return vec![Vec::new(); functions.len()];
        }
        let lowered = |(&function, facts)| self.lowered(module, calls, function, facts);
        let mut slices: Vec<Slice> = functions.iter().zip(facts).map(lowered).collect();
        if calls.is_recursive(functions[0]) {
            self.induce(calls, &mut slices, Half::Wholes);
            self.induce(calls, &mut slices, Half::Sizes);
            slices.iter_mut().for_each(|slice| self.lower(calls, slice, None, |_| {}));
        }
        slices.into_iter().map(|slice| self.finish(slice)).collect()
    }

    /// The e-graph of a function's results. Recursive calls in it are still waiting.
    fn lowered<'m>(&mut self, module: &'m Module, calls: &'m CallGraph, function: Op, facts: &'m Facts) -> Slice<'m> {
        let mut slice: Slice = Slice::new(module, calls, function, facts, self.inspects(function));
        let open: Option<Half> = calls.is_recursive(function).then_some(Half::Wholes);
        self.lower(calls, &mut slice, open, |lowering| lowering.boundary());
        slice
    }

    /// Saturates a slice that is lowered, and notes its summary.
    fn finish(&mut self, mut slice: Slice) -> Slots {
        self.saturate(&mut slice);
        if let Some((a, b)) = slice.graph.contradiction() {
            self.contradict(&slice, a, b);
            return Vec::new();
        }
        slice.summarize(&mut self.summaries);
        self.offers(slice)
    }

    fn inspects(&self, function: Op) -> bool {
        self.inspection.as_ref().is_some_and(|inspection| inspection.only.is_none_or(|only| only == function))
    }

    /// Lowers what `start` asks for, and all that it depends on.
    fn lower(&mut self, calls: &CallGraph, slice: &mut Slice, open: Option<Half>, start: impl FnOnce(&mut Lowering)) {
        let before = slice.graph.egg.nodes().len();
        let mut lowering = Lowering { slice, sites: &mut self.sites, calls, sought: self.sought };
        start(&mut lowering);
        lowering.finish(&self.summaries, open);
        slice.base_size += slice.graph.egg.nodes().len() - before;
    }

    fn offers(&mut self, mut slice: Slice) -> Slots {
        let mut proposals = self.propose(&mut slice);
        // A tie goes to the earlier offer, so the convention with less to do comes first.
        proposals.sort_by_key(|proposal| (proposal.slot, proposal.conventions[0].crossings.len()));
        let (first_results, mut slots) = (slice.first_results(), Vec::new());
        for group in proposals.chunk_by(|a, b| a.slot == b.slot) {
            let (slot, mut offers) = (slice.slots[group[0].slot].0, Vec::<Offer>::new());
            for proposal in group {
                let mut grounds = Vec::new();
                let checked = slice.check(proposal, &first_results, &mut grounds);
                if let Some(inspection) = self.inspection.as_mut().filter(|_| slice.is_inspected()) {
                    inspection.note_proposal(&mut slice, proposal, &checked, grounds);
                }
                match checked {
                    Ok(instance) if offers.iter().all(|offer| offer.instance != instance) => {
                        offers.push(Offer { instance, rule: proposal.rule.name.clone() });
                    }
                    Ok(_) | Err(Refusal::Unusable(_)) => {}
                    Err(Refusal::Illegal(reason)) => self.reject(&slice, proposal, reason),
                }
            }
            slots.extend((!offers.is_empty()).then_some((slot, offers)));
        }
        self.statistics.nodes += slice.graph.egg.total_number_of_nodes();
        if let Some(inspection) = self.inspection.as_mut().filter(|_| slice.is_inspected()) {
            inspection.note_slice(&mut slice);
        }
        slots
    }

    fn reject(&mut self, slice: &Slice, proposal: &Proposal, reason: String) {
        let (function, rule) = (slice.function, proposal.rule.name.clone());
        if !self.statistics.rejections.contains_key(&rule) {
            let (choice, name) = (&proposal.conventions[0].name, slice.module.symbol_name(function));
            let message = format!("rule `{rule}` offers `{choice}` for @{name}, which is rejected: {reason}");
            let help = format!("`bufsat rules check {}` looks for a small counterexample", proposal.rule.file());
            self.warnings
                .push(DiagnosticKind::UnsoundRule.warning(slice.module.span(function), message).with_help(help));
            self.statistics.rejections.insert(rule, reason);
        }
    }

    fn contradict(&mut self, slice: &Slice, a: i64, b: i64) {
        self.statistics.contradiction.get_or_insert((a, b));
        let name = slice.module.symbol_name(slice.function);
        let message = format!("the rules prove that {a} is {b} in @{name}, so it keeps its convention");
        let help = "one of the rules is unsound; `bufsat rules check` looks for it";
        self.warnings
            .push(DiagnosticKind::UnsoundRule.warning(slice.module.span(slice.function), message).with_help(help));
    }
}
