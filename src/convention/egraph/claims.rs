//! What the rules claim about the values of one function, as plain data that a run can be held against.

use egg::Id;

use super::item::Item;
use super::matcher::Matcher;
use super::saturator::Saturator;
use super::slice::Slice;
use crate::analysis::call_graph::CallGraph;
use crate::convention::facts::{Facts, ParamFacts, ResultFacts};
use crate::convention::rules::Rule;
use crate::convention::rules::vocabulary::Head;
use crate::ir::{Map, Module, Op, Value};

/// The matching steps that are spent on finding where the rule applies.
const MOST_STEPS: usize = 100_000;

/// A saturated e-graph. Classes are numbered from zero.
pub(crate) struct Claims {
    pub classes: Vec<Class>,
    /// The classes that the rule's first clause matches, with all its other clauses.
    pub matched: Vec<usize>,
}

/// Values and terms that are claimed to be equal.
pub(crate) struct Class {
    pub values: Vec<Value>,
    pub nodes: Vec<(Head, Vec<usize>)>,
}

impl Saturator<'_> {
    /// Nothing is known of the function's callees, but what rules say.
    pub fn claims(&mut self, module: &Module, function: Op, rule: &Rule) -> Claims {
        let (calls, (params, results)) = (CallGraph::new(module), module.signature(function));
        let facts = Facts {
            is_changeable: true,
            params: vec![ParamFacts::default(); params.len()],
            results: vec![ResultFacts::default(); results.len()],
            ..Facts::default()
        };
        let mut slice: Slice = self.lowered(module, &calls, function, &facts);
        self.saturate(&mut slice);
        let egg = &slice.graph.egg;
        let mut ids: Vec<Id> = egg.classes().map(|class| class.id).collect();
        ids.sort_unstable();
        let numbers: Map<Id, usize> = ids.iter().copied().zip(0..).collect();
        let number = |class: &Id| numbers[&egg.find(*class)];
        let class = |&id: &Id| Class {
            values: Vec::new(),
            nodes: egg[id].iter().map(|node| (node.head, node.children.iter().map(number).collect())).collect(),
        };
        let mut classes: Vec<Class> = ids.iter().map(class).collect();
        for (&value, lowered) in &slice.lowered {
            classes[number(&lowered.value)].values.push(value);
            classes[number(&lowered.whole)].values.push(value);
        }
        for class in &mut classes {
            class.values.sort_unstable();
            class.values.dedup();
        }
        let mut matcher = Matcher::new(&slice, MOST_STEPS);
        matcher.search(&rule.program);
        let root = |registers: &[Item]| matcher.class(registers[rule.program.root]).as_ref().map(number);
        Claims { classes, matched: matcher.matches.chunks(rule.program.registers).filter_map(root).collect() }
    }
}
