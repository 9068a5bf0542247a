//! The rules behind each choice, and why each alternative lost or was illegal.

use super::donors::Overlap;
use super::losers::{Loser, Losers};
use super::note::{Note, Topic, merged};
use crate::analysis::call_graph::CallGraph;
use crate::convention::adapter::Delivery;
use crate::convention::instance::Instance;
use crate::convention::pbqp::Nearby;
use crate::convention::pin::why_fixed;
use crate::convention::selection::{RESOLUTION, Selection};
use crate::convention::slot::{Key, Slot};
use crate::convention::variables::{Choice, PLAIN};
use crate::convention::{Inspection, Reasoning};
use crate::diagnostic::Span;
use crate::ir::{Map, Module, Op};
use crate::pipeline::Outcome;

/// More items of a list are only counted.
const MOST_LISTED: usize = 3;

pub(super) struct Choices<'a> {
    input: &'a Module,
    output: &'a Module,
    calls: CallGraph,
    inspection: &'a Inspection,
    overlaps: Map<(Key, usize), Overlap>,
    losers: Losers,
    /// Of the output.
    cost: f64,
    modifies_public: bool,
    rounds: [(&'a Selection, Nearby<'a>); 3],
    slots: Map<Op, Vec<Slot>>,
}

impl<'a> Choices<'a> {
    pub fn new(
        input: &'a Module,
        output: &'a Module,
        outcome: &'a Outcome,
        inspection: &'a Inspection,
        overlaps: Map<(Key, usize), Overlap>,
        losers: Losers,
        modifies_public: bool,
    ) -> Choices<'a> {
        let rounds = outcome.rounds().map(|selection| {
            let options = selection.variables.values().map(|variable| variable.chosen).collect();
            (selection, Nearby::new(&selection.problem, options))
        });
        let mut slots: Map<Op, Vec<Slot>> = Map::default();
        inspection.slots.keys().for_each(|&(function, slot)| slots.entry(function).or_default().push(slot));
        slots.values_mut().for_each(|slots| slots.sort());
        let (calls, cost) = (CallGraph::new(input), outcome.price.cost.round());
        Choices { input, output, calls, inspection, overlaps, losers, cost, modifies_public, rounds, slots }
    }

    pub fn explain(&self, function: Op, copies: usize) -> Vec<Note> {
        let (slots, returns) = (self.slots.get(&function).map_or(&[][..], Vec::as_slice), self.input.returns(function));
        let choices = slots.iter().map(|&slot| (function, slot)).filter(|&key| !self.rounds[2].0.is_moot(key));
        let choices = choices.map(|key| self.slot(key, &returns));
        std::iter::once(self.signature(function, copies)).chain(choices).collect()
    }

    fn signature(&self, function: Op, copies: usize) -> Note {
        let name = self.input.symbol_name(function);
        let mut reasons =
            vec![("before", self.input.signature_text(function)), ("after", self.output.signature_text(function))];
        reasons.extend(
            why_fixed(self.input, &self.calls, function, self.modifies_public).map(|why| ("fixed", why.into())),
        );
        reasons.push(("copies", if copies == 0 { "none".into() } else { copies.to_string() }));
        let labels = vec![(self.mention(function, &format!("@{name}")), String::new())];
        Note { topic: Topic::Signature, function: name.into(), message: format!("@{name}"), labels, reasons }
    }

    fn slot(&self, key: Key, returns: &[Op]) -> Note {
        let reasoning = &self.inspection.slots[&key];
        let round = self
            .rounds
            .iter()
            .find_map(|(selection, nearby)| Some((*selection, nearby, selection.variables.get_index_of(&key)?)));
        let (mut reasons, mut chosen) = (Vec::new(), None);
        if let Some((selection, nearby, number)) = round {
            let variable = &selection.variables[number];
            chosen = variable.option(variable.chosen);
            reasons.extend(chosen.and_then(|chosen| chain(reasoning, &chosen.instance)).map(|chain| ("rules", chain)));
            for (option, detour) in
                nearby.detours(number).into_iter().enumerate().filter(|row| row.0 != variable.chosen)
            {
                let offer =
                    variable.option(option).map_or(PLAIN.into(), |choice| with_chain(reasoning, &choice.instance));
                reasons.push(match (self.losers.get(&(key, option)), detour) {
                    _ if variable.barred.contains(&option) => ("barred", format!("{offer}: a pin rules it out")),
                    (Some(Ok(loser)), _) => (
                        if loser.cost < self.cost { "cheaper" } else { "lost" },
                        format!("{offer}: {}", self.loss(loser)),
                    ),
                    (Some(Err(error)), Some(_)) => ("illegal", format!("{offer}: with it, {error}")),
                    (None, Some(detour)) => ("untried", format!("{offer}: {}", estimate(detour))),
                    (Some(Err(_)) | None, None) => {
                        ("illegal", format!("{offer}: it excludes what another slot must have"))
                    }
                });
            }
            let refused = variable.refused.iter();
            reasons.extend(
                refused.map(|(offer, why)| ("illegal", format!("{}: {why}", with_chain(reasoning, &offer.instance)))),
            );
        }
        reasons.extend(
            reasoning.withheld.iter().map(|(choice, rule, why)| ("illegal", format!("{choice} [{rule}]: {why}"))),
        );
        let mut labels = self.labels(key, returns);
        // Why donation was not even offered is of no interest for a result that is dropped.
        if chosen.is_none_or(|chosen| matches!(chosen.sketch.delivery, Delivery::Supplied(_))) {
            for &param in reasoning.busy_params.iter().take(MOST_LISTED) {
                reasons.push(("illegal", self.busy_param(key, param, &mut labels)));
            }
        }
        if reasons.is_empty() {
            reasons.push(("rules", "none offers anything else".into()));
        }
        let message = format!("{}: {}", self.subject(key), self.describe(key, chosen));
        Note {
            topic: Topic::Choice,
            function: self.input.symbol_name(key.0).into(),
            message,
            labels: merged(labels),
            reasons,
        }
    }

    fn busy_param(&self, key: Key, param: usize, labels: &mut Vec<(Span, String)>) -> String {
        let name = self.param(key.0, param);
        let why = match self.overlaps.get(&(key, param)) {
            Some(&Overlap { write, read }) => {
                labels.push((write, "write: the result is first written here".into()));
                labels.push((read, format!("read: {name} is still needed here")));
                format!("the result would overwrite {name} before it has been read")
            }
            None => format!("the result is not a new buffer on every path, or {name} may have an alias"),
        };
        format!("in-place.arg{param}: {why}")
    }

    fn loss(&self, Loser { pin, cost, changes }: &Loser) -> String {
        let verdict = match cost - self.cost {
            extra @ 1.0.. => format!("the module would cost {cost}, which is {extra} more"),
            extra @ ..=-1.0 => format!("the module would cost {cost}, which is {} less (--pin {pin})", -extra),
            _ => format!("the module would cost {cost} too"),
        };
        let changes = changes.iter().map(|(key, choice)| format!("{} {choice}", self.subject(*key)));
        match listed(changes.collect()) {
            changes if changes.is_empty() => verdict,
            changes => format!("{verdict}, with {changes}"),
        }
    }

    fn subject(&self, (function, slot): Key) -> String {
        let name = self.input.symbol_name(function);
        match slot {
            Slot::ParamLayout(index) => format!("the layout of {} of @{name}", self.param(function, index)),
            Slot::ResultLayout(index) => format!("the layout of result {index} of @{name}"),
            Slot::Param(index) => format!("{} of @{name}", self.param(function, index)),
            Slot::Result(index) => format!("result {index} of @{name}"),
            Slot::Temporaries => format!("the temporaries of @{name}"),
            Slot::Body => format!("the body of @{name}"),
        }
    }

    fn describe(&self, (_, slot): Key, choice: Option<&Choice>) -> String {
        let plain: &str = match slot {
            Slot::Result(_) => "returned, and the caller frees it",
            Slot::Param(_) => "passed",
            Slot::Temporaries => "the function allocates them",
            Slot::Body | Slot::ParamLayout(_) | Slot::ResultLayout(_) => "as it was",
        };
        choice.map_or(format!("{PLAIN} ({plain})"), |Choice { instance, .. }| {
            format!("{} ({})", instance.name(), instance.meaning(self.output))
        })
    }

    fn param(&self, function: Op, index: usize) -> String {
        self.input
            .params(function)
            .get(index)
            .map_or(format!("parameter {index}"), |&param| self.input.value_text(param))
    }

    fn labels(&self, (function, slot): Key, returns: &[Op]) -> Vec<(Span, String)> {
        let input = self.input;
        match slot {
            Slot::Param(index) | Slot::ParamLayout(index) => {
                vec![(self.mention(function, &self.param(function, index)), String::new())]
            }
            Slot::Result(index) | Slot::ResultLayout(index) if !returns.is_empty() => {
                let labels = returns.iter().take(MOST_LISTED).flat_map(|&exit| {
                    let value = input.operand(exit, index);
                    let made = input.defining_op(value).map(|op| (input.span(op), "made here".into()));
                    [(self.mention(exit, &input.value_text(value)), format!("result {index}"))].into_iter().chain(made)
                });
                labels.collect()
            }
            _ => vec![(self.mention(function, &format!("@{}", input.symbol_name(function))), String::new())],
        }
    }

    /// Where the op's text first has this name, or else the whole op.
    fn mention(&self, op: Op, name: &str) -> Span {
        let span = self.input.span(op);
        let text = &self.input.source()[span.range()];
        let ends_name =
            |at: &usize| !text[at + name.len()..].starts_with(|c: char| c.is_alphanumeric() || "_.$#-".contains(c));
        let found = text.match_indices(name).map(|(at, _)| at).find(ends_name).map(|at| span.range().start + at);
        found.map_or(span, |at| Span::new(at, at + name.len()))
    }
}

/// For an option that the budget of rewrites did not reach.
fn estimate(detour: i128) -> String {
    let extra = (detour as f64 / RESOLUTION).round();
    format!(
        "the solver estimates {} {}; --function or --pin gives its cost",
        extra.abs(),
        if extra < 0.0 { "less" } else { "more" }
    )
}

fn chain(reasoning: &Reasoning, choice: &Instance) -> Option<String> {
    reasoning.chains.iter().find(|(offered, _)| offered == choice).map(|(_, chain)| chain.join(" → "))
}

fn with_chain(reasoning: &Reasoning, instance: &Instance) -> String {
    chain(reasoning, instance).map_or(instance.name(), |chain| format!("{} [{chain}]", instance.name()))
}

fn listed(mut items: Vec<String>) -> String {
    if items.len() > MOST_LISTED {
        let more = items.split_off(MOST_LISTED).len();
        items.push(format!("{more} more"));
    }
    items.join(", ")
}
