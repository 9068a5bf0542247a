//! Shows a saturated e-graph, and the rules behind an equality in it.

use std::rc::Rc;

use egg::{Id, TreeTerm};

use super::joins::REASON;
use super::language::Node;
use super::offers::Grounds;
use super::slice::Slice;
use crate::convention::rules::vocabulary::{Head, Symbol};
use crate::dialect::Role;
use crate::ir::{Map, OrderedSet, Set};

/// egg's explanations recurse along terms, so larger e-graphs are not explained.
const LARGEST_EXPLAINED: usize = 4000;

/// An e-graph as plain data. Classes are numbered from zero.
#[derive(Clone, Debug, Default)]
pub(crate) struct Picture {
    /// Per class, its nodes: each a label and the classes of its children.
    pub classes: Vec<Vec<(String, Vec<usize>)>>,
    /// The classes of the slots.
    pub roots: Vec<usize>,
}

impl Slice<'_> {
    pub fn picture(&mut self) -> Picture {
        self.graph.egg.rebuild();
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
        Picture {
            classes: classes.iter().map(nodes).collect(),
            roots: self.slots.iter().map(|(_, class)| number(class)).collect(),
        }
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
            Head::Symbol(symbol) | Head::Choice(symbol, _) => symbol.name().into(),
            Head::Declared(name) => name.as_str().into(),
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
    pub fn reasons(&mut self, mut grounds: Grounds) -> Vec<String> {
        if self.graph.egg.nodes().len() > LARGEST_EXPLAINED {
            return Vec::new();
        }
        if !self.graph.egg.clean {
            self.graph.egg.rebuild();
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
