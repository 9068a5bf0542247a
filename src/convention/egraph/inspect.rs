//! Shows a saturated e-graph, and the rules behind an equality in it.

use std::rc::Rc;

use egg::{Id, TreeTerm};

use super::joins::REASON;
use super::language::Node;
use super::offers::{Checked, Grounds, Proposal, Refusal};
use super::slice::Slice;
use crate::convention::instance::Instance;
use crate::convention::rules::vocabulary::{Head, Symbol};
use crate::convention::slot::Slot;
use crate::dialect::Role;
use crate::ir::{Map, Op, OrderedMap, OrderedSet, Set};

/// egg's explanations recurse along terms, so larger e-graphs are not explained.
const LARGEST_EXPLAINED: usize = 4000;

/// An e-graph as plain data. Classes are numbered from zero.
#[derive(Clone, Debug, Default)]
pub(crate) struct Picture {
    /// Per class, its nodes: each a label and the classes of its children.
    pub classes: Vec<Vec<(String, Vec<usize>)>>,
    /// The classes of the slots or, if the signature is fixed, of the results.
    pub roots: Vec<usize>,
}

/// What is kept of saturation only on request.
#[derive(Clone, Debug, Default)]
pub(crate) struct Inspection {
    /// The one function that is asked about, if not all are.
    pub only: Option<Op>,
    pub slots: OrderedMap<(Op, Slot), Reasoning>,
    /// By function, its last e-graph.
    pub pictures: Map<Op, Picture>,
}

/// How the offers for one slot came about.
#[derive(Clone, Debug, Default)]
pub(crate) struct Reasoning {
    /// Per offer, the rules and other steps that lead to it, with the rule that made it last.
    pub chains: Vec<(Instance, Vec<String>)>,
    /// What a rule proposed and was not offered: the word for the choice, the rule, and why.
    pub withheld: Vec<(String, String, String)>,
    /// The parameters of the result's type that the function reads after it starts to write the result.
    pub busy_params: Vec<usize>,
}

impl Inspection {
    pub(super) fn note_proposal(
        &mut self,
        slice: &mut Slice,
        proposal: &Proposal,
        checked: &Checked<Instance>,
        grounds: Grounds,
    ) {
        let reasoning = self.slots.entry((slice.function, slice.slots[proposal.slot].0)).or_default();
        let rule = proposal.rule.name().to_string();
        match checked {
            Ok(choice) => reasoning.chains.push((choice.clone(), [slice.reasons(grounds), vec![rule]].concat())),
            Err(Refusal::Unusable(reason) | Refusal::Illegal(reason)) => {
                reasoning.withheld.push((proposal.conventions[0].name.clone(), rule, reason.clone()));
            }
        }
    }

    pub(super) fn note_slice(&mut self, slice: &mut Slice) {
        for &(slot, _) in &slice.slots {
            let Slot::Result(index) = slot else { continue };
            let (donors, ty) = (&slice.facts.results[index].donors, slice.result_types[index]);
            let busy =
                (0..slice.param_types.len()).filter(|param| slice.param_types[*param] == ty && !donors.contains(param));
            self.slots.entry((slice.function, slot)).or_default().busy_params = busy.collect();
        }
        self.pictures.insert(slice.function, slice.picture());
    }
}

impl Slice<'_> {
    pub fn is_inspected(&self) -> bool {
        self.graph.egg.are_explanations_enabled()
    }

    fn picture(&mut self) -> Picture {
        self.graph.rebuild();
        let egg = &self.graph.egg;
        let mut classes: Vec<Id> = egg.classes().map(|class| class.id).collect();
        classes.sort();
        let numbers: Map<Id, usize> = classes.iter().copied().zip(0..).collect();
        let number = |class: &Id| numbers[&egg.find(*class)];
        let arms: Map<usize, Vec<usize>> =
            self.joins.iter().map(|join| (number(&join.class), join.arms.iter().map(number).collect())).collect();
        let nodes = |class: &Id| {
            let nodes =
                egg[*class].iter().map(|node| (self.label(node.head), node.children.iter().map(number).collect()));
            nodes.chain(arms.get(&number(class)).map(|arms| ("join".into(), arms.clone()))).collect()
        };
        let roots = match self.slots.is_empty() {
            true => self.results.iter().flatten().map(|returned| number(&returned.whole)).collect(),
            false => self.slots.iter().map(|(_, class)| number(class)).collect(),
        };
        Picture { classes: classes.iter().map(nodes).collect(), roots }
    }

    fn label(&self, head: Head) -> String {
        let module = self.module;
        match head {
            Head::Number(number) => number.to_string(),
            Head::Text(text) => format!("\"{}\"", text.as_str()),
            Head::Type(ty) => module.type_text(ty),
            Head::Site(op) => format!(
                "site {}",
                module.results(op).first().map(|&value| module.value_text(value)).unwrap_or_default()
            ),
            Head::Symbol(symbol) => symbol.name().into(),
            Head::Declared(name) | Head::Choice(name, _) => name.as_str().into(),
            Head::Opaque(value) => match module.defining_op(value).filter(|&op| module.role(op) == Role::Call) {
                Some(call) => format!(
                    "{} = call @{}",
                    module.value_text(value),
                    module.str_attr(call, "callee").unwrap_or_default()
                ),
                None => module.value_text(value),
            },
            Head::Returned(index) => format!("result {index}"),
        }
    }

    /// The node of a size's class that says most: a number, arithmetic, or the size of a parameter.
    pub fn witness(&self, size: Id) -> Id {
        let (graph, egg) = (&self.graph, &self.graph.egg);
        let is_argument = |buffer: Id| {
            egg.id_to_node(buffer).children.iter().any(|&value| egg.id_to_node(value).head == Head::Symbol(Symbol::Arg))
        };
        let says_most = |node: &Node| match node.head {
            Head::Symbol(Symbol::Dim) => is_argument(node.children[0]),
            head => head == graph.literal(size) || matches!(head, Head::Symbol(Symbol::Op | Symbol::Product)),
        };
        let mut ids = (0..egg.nodes().len().min(LARGEST_EXPLAINED)).map(Id::from);
        ids.find(|&id| graph.same(id, size) && says_most(egg.id_to_node(id))).unwrap_or(size)
    }

    /// The rules, joins and callees that make each pair equal, each once.
    fn reasons(&mut self, mut grounds: Grounds) -> Vec<String> {
        if self.graph.egg.nodes().len() > LARGEST_EXPLAINED {
            return Vec::new();
        }
        if !self.graph.egg.clean {
            self.graph.rebuild();
        }
        let (mut reasons, mut joins_seen, mut next) = (OrderedSet::default(), Set::default(), 0);
        while let Some(&(a, b)) = grounds.get(next) {
            next += 1;
            if !self.graph.same(a, b) {
                continue;
            }
            let explanation = self.graph.egg.explain_id_equivalence(a, b);
            let mut pending: Vec<&Rc<TreeTerm<Node>>> = explanation.explanation_trees.iter().rev().collect();
            let mut seen = Set::default();
            while let Some(term) = pending.pop() {
                if !seen.insert(Rc::as_ptr(term)) {
                    continue;
                }
                pending.extend(term.child_proofs.iter().flatten().rev());
                let Some(reason) = term.forward_rule.or(term.backward_rule).map(|reason| reason.as_str()) else {
                    continue;
                };
                let join = reason.strip_prefix(REASON).and_then(|number| number.parse::<usize>().ok());
                reasons.insert(if join.is_some() { REASON.trim_end_matches([' ', '#']) } else { reason });
                if let Some((join, source)) =
                    join.filter(|&join| joins_seen.insert(join)).map(|join| &self.resolved[join])
                {
                    grounds.extend(join.arms.iter().map(|&arm| (arm, *source)));
                }
            }
        }
        reasons.into_iter().map(String::from).collect()
    }
}
