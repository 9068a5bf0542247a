//! Saturates equal e-graphs once. Only what reaches a function's results is lowered, so the layers of
//! a model mostly have the same.

use std::collections::BTreeMap;
use std::sync::Arc;

use egg::Id;

use super::joins::Join;
use super::language::Node;
use super::sites::is_repeatable;
use super::slice::{Returned, Slice};
use super::summary::{Aspect, Half};
use super::{Saturator, Slots, Statistics};
use crate::analysis::call_graph::CallGraph;
use crate::convention::choice::{Facts, Term};
use crate::convention::rules::RuleSet;
use crate::convention::rules::program::{Function, Step};
use crate::convention::rules::vocabulary::{Builtin, Head, Word};
use crate::ir::{Attr, List, Module, Name, Op, Type};

/// Larger e-graphs seldom recur, and are not kept.
const MOST_NODES: usize = 256;

/// All that rules and checks can learn of a slice, but for its function's name. The slots follow from
/// the rest and are most of a small e-graph, so it is asked of a slice without them.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Question {
    ty: Option<Type>,
    facts: Facts,
    /// Each with its class.
    nodes: Vec<(Likeness, Id)>,
    results: Vec<Option<Returned>>,
    joins: Vec<Join>,
}

/// A node without the identity of what is the function's own. No term can name that.
#[derive(PartialEq, Eq, Hash)]
enum Likeness {
    Node(Node),
    Opaque,
    Site(Word, List<(Name, Attr)>, Option<Type>),
}

pub(super) struct Answer {
    slots: Slots,
    summary: Vec<(Aspect, Term)>,
    nodes: usize,
    iterations: usize,
    firings: BTreeMap<Arc<str>, usize>,
}

/// Whether a rule can tell equal e-graphs apart, by the names of their functions.
pub(super) fn asks_for_names(rules: &RuleSet) -> bool {
    rules.rules().flat_map(|rule| &rule.program.steps).any(|step| match step {
        Step::Compute { function, .. } | Step::Fails { function, .. } => {
            matches!(function, Function::Builtin(Builtin::FunctionName))
        }
        _ => false,
    })
}

impl Question {
    fn of(slice: &Slice) -> Question {
        let (module, egg) = (slice.module, &slice.graph.egg);
        let likeness = |node: &Node| match node.head {
            Head::Opaque(_) => Likeness::Opaque,
            Head::Site(op) if !is_repeatable(module, op) => {
                let ty = module.results(op).first().map(|&result| module.type_of(result));
                Likeness::Site(Word::new(module.op_name(op)), List::from_slice(module.attrs(op)), ty)
            }
            _ => Likeness::Node(node.clone()),
        };
        Question {
            ty: module.function_type(slice.function),
            facts: slice.facts.clone(),
            nodes: egg.nodes().iter().enumerate().map(|(id, node)| (likeness(node), egg.find(id.into()))).collect(),
            results: slice.results.clone(),
            joins: slice.joins.clone(),
        }
    }
}

impl Saturator<'_> {
    /// The slots of a function that is not recursive. The statistics count it, recalled or not.
    pub(super) fn recall_or_finish(
        &mut self,
        module: &Module,
        calls: &CallGraph,
        function: Op,
        facts: &Facts,
    ) -> Slots {
        let question: Option<Question> = (self.may_recall && !self.limited.contains(&function))
            .then(|| self.lowered(module, calls, function, facts, false))
            .filter(|bare| bare.graph.egg.nodes().len() <= MOST_NODES)
            .map(|bare| Question::of(&bare));
        if let Some(answer) = question.as_ref().and_then(|question| self.answers.get(question)) {
            self.summaries.extend(answer.summary.iter().map(|(aspect, term)| ((function, *aspect), term.clone())));
            self.statistics.nodes += answer.nodes;
            self.statistics.iterations += answer.iterations;
            self.statistics.count_firings(&answer.firings);
            return answer.slots.clone();
        }
        let slice: Slice = self.lowered(module, calls, function, facts, true);
        let Some(question) = question else { return self.finish(slice) };
        let aspects: Vec<Aspect> =
            [Half::Wholes, Half::Sizes].into_iter().flat_map(|half| slice.aspects(half, &self.summaries)).collect();
        let (earlier, warnings) = (std::mem::take(&mut self.statistics.firings), self.warnings.len());
        let Statistics { nodes, iterations, .. } = self.statistics;
        let slots = self.finish(slice);
        let firings = std::mem::replace(&mut self.statistics.firings, earlier);
        self.statistics.count_firings(&firings);
        // A warning names its function, so each must get its own.
        if self.warnings.len() == warnings {
            let known = |aspect: Aspect| Some((aspect, self.summaries.get(&(function, aspect))?.clone()));
            let answer = Answer {
                slots: slots.clone(),
                summary: aspects.into_iter().filter_map(known).collect(),
                nodes: self.statistics.nodes - nodes,
                iterations: self.statistics.iterations - iterations,
                firings,
            };
            self.answers.insert(question, answer);
        }
        slots
    }
}

impl Statistics {
    fn count_firings(&mut self, firings: &BTreeMap<Arc<str>, usize>) {
        for (rule, count) in firings {
            *self.firings.entry(rule.clone()).or_default() += count;
        }
    }
}
