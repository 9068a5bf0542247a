//! Applies rules until nothing changes. Every limit is a count, so the result never depends on a clock.

use egg::Id;

use super::item::Item;
use super::language::{Graph, Node};
use super::matcher::Matcher;
use super::offers::Proposal;
use super::saturator::{Limit, Saturator};
use super::slice::Slice;
use crate::convention::rules::program::{Action, Template};
use crate::convention::rules::vocabulary::{Head, Word};
use crate::diagnostic::DiagnosticKind;
use crate::ir::{List, Map};

const MOST_ITERATIONS: usize = 64;
/// A chain of divisions takes an iteration per link. One that is longer than this is left, without a warning.
const MOST_ALGEBRA: usize = 24;
/// Rules may grow an e-graph to this many nodes, and this many more per node that lowering made.
const MOST_NODES: (usize, usize) = (10_000, 8);
/// The matching steps of one iteration, in the same way.
const MOST_STEPS: (usize, usize) = (200_000, 200);

impl<'r> Saturator<'r> {
    /// Applies the rules about values and facts, and resolves joins.
    pub(super) fn saturate(&mut self, slice: &mut Slice) {
        for iteration in 0.. {
            if !slice.graph.egg.clean {
                slice.graph.rebuild();
            }
            if self.limited.contains(&slice.function) {
                return;
            }
            if iteration == MOST_ITERATIONS {
                return self.stop(slice, Limit::Iterations);
            }
            if slice.graph.egg.nodes().len() > node_limit(slice) {
                return self.stop(slice, Limit::Nodes);
            }
            slice.is_algebra_spent = iteration >= MOST_ALGEBRA;
            self.fire(slice, false, &mut Vec::new());
            slice.is_algebra_spent = false;
            if slice.graph.egg.clean && !slice.resolve_joins() {
                return;
            }
        }
    }

    /// Applies the rules that offer choices. No rule matches a choice, so once is enough.
    pub(super) fn propose(&mut self, slice: &mut Slice) -> Vec<Proposal<'r>> {
        let (before, mut proposals) = (slice.graph.egg.nodes().len(), Vec::new());
        self.fire(slice, true, &mut proposals);
        // A choice may hold a new term, which must be understood before the choice can be checked.
        if slice.graph.egg.nodes()[before..].iter().any(|node| matches!(node.head, Head::Symbol(_) | Head::Declared(_)))
        {
            slice.base_size += proposals.len();
            self.saturate(slice);
        }
        proposals
    }

    /// One iteration: finds the matches of all the rules of one kind, and then applies them.
    fn fire(&mut self, slice: &mut Slice, offers: bool, proposals: &mut Vec<Proposal<'r>>) {
        self.statistics.iterations += 1;
        let donors: usize = slice.facts.results.iter().map(|result| result.donors.len()).sum();
        let mut fuel: usize = MOST_STEPS.0 + MOST_STEPS.1 * (slice.base_size + donors);
        let (found, matches) = loop {
            let mut matcher = Matcher::new(slice, fuel);
            let mut found: smallvec::SmallVec<[_; 8]> = Default::default();
            for &rule in if offers { &self.choice_rules } else { &self.value_rules } {
                let start = matcher.matches.len();
                matcher.search(&rule.program);
                found.extend(Some((rule, start..matcher.matches.len())).filter(|(_, range)| !range.is_empty()));
            }
            let (missing, matches) = (matcher.missing.take(), std::mem::take(&mut matcher.matches));
            fuel = matcher.fuel;
            if missing.is_empty() {
                break (found, matches);
            }
            missing.iter().for_each(|tree| _ = slice.graph.add_tree(tree));
            slice.graph.rebuild();
        };
        if fuel == 0 {
            self.stop(slice, Limit::Matches);
        }
        let slots = slice.slots.iter().enumerate().filter(|_| offers);
        let slot_of: Map<Id, usize> = slots.map(|(at, &(_, class))| (slice.graph.egg.find(class), at)).collect();
        let graph = &mut slice.graph;
        for (rule, range) in found {
            let program = &rule.program;
            let apply = |registers: &&[Item]| {
                let (root, before) =
                    (build(graph, &Template::Register(program.root), registers), graph.egg.total_size());
                match &program.action {
                    Action::Assert(fact) => {
                        build(graph, fact, registers);
                        graph.egg.total_size() > before
                    }
                    Action::Equate(right) => {
                        let is_explained = graph.egg.are_explanations_enabled();
                        let left = if is_explained { build(graph, &program.left, registers) } else { root };
                        let right = build(graph, right, registers);
                        graph.equate(left, right, || rule.name().into())
                    }
                    Action::Offer(conventions, arguments) => slot_of.get(&root).is_some_and(|&slot| {
                        let arguments: List<Id> =
                            arguments.iter().map(|argument| build(graph, argument, registers)).collect();
                        let node = graph.egg.add_uncanonical(Node::new(
                            Head::Choice(Word::new(&conventions[0].name), slot as u32),
                            &arguments,
                        ));
                        let is_new = graph.equate(root, node, || rule.name().into());
                        proposals.extend(is_new.then_some(Proposal { slot, conventions, arguments, rule }));
                        is_new
                    }),
                }
            };
            let firings = matches[range].chunks(program.registers).filter(apply).count();
            if firings > 0 {
                *self.statistics.firings.entry(rule.name.clone()).or_default() += firings;
            }
        }
    }

    fn stop(&mut self, slice: &Slice, limit: Limit) {
        self.limited.insert(slice.function);
        if self.statistics.limit.is_none() {
            self.statistics.limit = Some(limit);
            let name = slice.module.symbol_name(slice.function);
            let message =
                format!("saturating @{name} reached the limit on {limit}, so a better convention may be missed");
            let help = "the output is still correct; if you added rules, look for one that keeps making larger terms";
            self.warnings
                .push(DiagnosticKind::Limit.warning(slice.module.span(slice.function), message).with_help(help));
        }
    }
}

fn node_limit(slice: &Slice) -> usize {
    MOST_NODES.0 + MOST_NODES.1 * slice.base_size
}

fn build(graph: &mut Graph, template: &Template, registers: &[Item]) -> Id {
    match template {
        Template::Register(register) => match registers[*register] {
            Item::Class(class) => class,
            Item::Literal(head) => graph.leaf(head),
        },
        Template::Node(head, children) => {
            let children = children.iter().map(|child| build(graph, child, registers)).collect();
            graph.egg.add_uncanonical(Node { head: *head, children })
        }
    }
}
