//! Finds the joins that always equal something older, around loops too.
//!
//! egg cannot retract an assumption, so none is made in it. Instead, draw an edge from each arm to
//! its join. A join equals `x` exactly when every path to it passes through `x`, which is dominance.

use egg::Id;
use petgraph::algo::dominators::simple_fast;
use petgraph::graph::{DiGraph, NodeIndex};

use super::language::{Graph, Join};
use super::slice::Slice;
use crate::ir::{List, Map, OrderedSet};

/// The reason that explanations give for a union of a join, before its number in `Slice::resolved`.
pub(super) const REASON: &str = "every arm agrees #";

/// What each join equals.
pub(super) struct Sources(Map<Id, Option<Id>>);

impl Sources {
    pub fn new<'j>(graph: &Graph, joins: impl Iterator<Item = &'j Join>) -> Sources {
        let (mut classes, mut is_join) = (OrderedSet::default(), Vec::new());
        let mut edges: DiGraph<(), ()> = DiGraph::new();
        let root = edges.add_node(());
        let mut node = |edges: &mut DiGraph<(), ()>, class: Id| {
            let (index, is_new) = classes.insert_full(graph.egg.find(class));
            if is_new { edges.add_node(()) } else { NodeIndex::new(index + 1) }
        };
        for join in joins.filter(|join| !join.is_settled(graph)) {
            let target = node(&mut edges, join.class);
            is_join.resize(edges.node_count(), false);
            if !std::mem::replace(&mut is_join[target.index()], true) {
                for &arm in &join.arms {
                    let source = node(&mut edges, arm);
                    edges.add_edge(source, target, ());
                }
            }
        }
        is_join.resize(edges.node_count(), false);
        for other in (1..is_join.len()).filter(|&index| !is_join[index]) {
            edges.add_edge(root, NodeIndex::new(other), ());
        }
        let dominators = simple_fast(&edges, root);
        let mut sources: Map<Id, Option<Id>> = Map::default();
        for start in 1..is_join.len() {
            let (mut path, mut at) = (List::new(), NodeIndex::new(start));
            let source = loop {
                let class = classes[at.index() - 1];
                if let Some(&source) = sources.get(&class) {
                    break source;
                }
                path.push(class);
                match dominators.immediate_dominator(at) {
                    Some(above) if above != root => at = above,
                    above => break above.map(|_| class),
                }
            };
            sources.extend(path.into_iter().map(|class| (class, source)));
        }
        Sources(sources)
    }

    /// The oldest class that `class` equals. None if no value ever reaches it.
    pub fn of(&self, graph: &Graph, class: Id) -> Option<Id> {
        let class = graph.egg.find(class);
        self.0.get(&class).copied().unwrap_or(Some(class))
    }
}

impl Slice<'_> {
    /// Equates joins with what they always are. Returns whether any was.
    pub fn resolve_joins(&mut self) -> bool {
        if self.joins.is_empty() {
            return false;
        }
        let (graph, resolved) = (&mut self.graph, &mut self.resolved);
        let sources = Sources::new(graph, self.joins.iter());
        let sources: Vec<Option<Id>> = self.joins.iter().map(|join| sources.of(graph, join.class)).collect();
        let mut is_changed = false;
        for (join, source) in self.joins.iter().zip(sources) {
            is_changed |= source.is_some_and(|source| {
                graph.equate(join.class, source, || {
                    resolved.push((join.clone(), source));
                    format!("{REASON}{}", resolved.len() - 1)
                })
            });
        }
        self.joins.retain(|join| !join.is_settled(graph));
        is_changed
    }
}
