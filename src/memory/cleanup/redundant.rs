//! Folds joins that always are one and the same value.
//!
//! A cycle of joins with a single source outside it is that source. A cycle with several may still
//! hold smaller ones that have a single source (Braun et al., CC 2013).

use petgraph::graph::{DiGraph, NodeIndex};

use super::body::{Body, is_touched};
use crate::dialect::Role;
use crate::ir::{Attr, Block, Def, List, Map, Module, OrderedMap, Set, Value};

/// Each join with the values that it stands for, casts aside.
type Sources = OrderedMap<Value, List<Value>>;

/// Returns whether any use changed.
pub(super) fn fold_joins(module: &mut Module, body: &Body) -> bool {
    if body.joins.is_empty() {
        return false;
    }
    let sources = candidates(module, body);
    let mut same: OrderedMap<Value, Value> = OrderedMap::default();
    let mut pending = cycles(&sources, sources.keys().copied().collect());
    while let Some(members) = pending.pop() {
        let inside: Set<Value> = members.iter().copied().collect();
        let outside = members.iter().flat_map(|join| &sources[join]).filter(|source| !inside.contains(source));
        let mut outside = outside.map(|source| *same.get(source).unwrap_or(source));
        let Some(first) = outside.next() else { continue };
        if outside.all(|source| source == first) {
            same.extend(members.iter().filter(|&&join| can_stand_for(module, first, join)).map(|&join| (join, first)));
        } else {
            let is_inner = |join: &Value| sources[join].iter().all(|source| inside.contains(source));
            pending.extend(cycles(&sources, members.into_iter().filter(is_inner).collect()));
        }
    }
    same.retain(|&join, _| !module.uses(join).is_empty());
    for (&join, &value) in &same {
        replace(module, join, value);
    }
    !same.is_empty()
}

fn candidates(module: &Module, body: &Body) -> Sources {
    let unreachable = unreachable_blocks(module, body);
    let mut constants: Map<Attr, Value> = Map::default();
    let mut canonical = |value: Value| match integer_constant(module, value) {
        Some(number) => *constants.entry(number).or_insert(value),
        None => module.strip_casts(value),
    };
    let is_candidate = |join: Value| {
        is_touched(module, join) && !module.is_tensor(join) && !unreachable.contains(&module.defining_block(join))
    };
    let joins = body.joins.iter().filter(|&(&join, _)| is_candidate(join));
    joins.map(|(&join, from)| (join, from.iter().map(|&at| canonical(module.used(at))).collect())).collect()
}

/// In these a value can be made from itself.
fn unreachable_blocks(module: &Module, body: &Body) -> Set<Block> {
    let (mut unreachable, mut pending) = (Set::default(), Vec::new());
    for &region in body.ops.iter().flat_map(|&op| module.regions(op)) {
        if let [entry, rest @ ..] = module.blocks(region)
            && !rest.is_empty()
        {
            pending.push(*entry);
            unreachable.extend(rest);
        }
    }
    while let Some(block) = pending.pop() {
        let successors = module.last_op(block).map_or(&[][..], |branch| module.successors(branch));
        pending.extend(successors.iter().filter(|&successor| unreachable.remove(successor)));
    }
    unreachable
}

/// The strongly connected sets among `joins`. A set comes after those that it feeds.
fn cycles(sources: &Sources, joins: Vec<Value>) -> Vec<Vec<Value>> {
    if joins.is_empty() {
        return Vec::new();
    }
    let mut graph: DiGraph<Value, ()> = DiGraph::with_capacity(joins.len(), joins.len());
    let nodes: Map<Value, NodeIndex> = joins.iter().map(|&join| (join, graph.add_node(join))).collect();
    for join in &joins {
        for &source in sources[join].iter().filter_map(|source| nodes.get(source)) {
            graph.add_edge(source, nodes[join], ());
        }
    }
    let sets = petgraph::algo::kosaraju_scc(&graph);
    sets.into_iter().map(|set| set.into_iter().map(|node| graph[node]).collect()).collect()
}

fn integer_constant(module: &Module, value: Value) -> Option<Attr> {
    module.constant_int(value)?;
    module.attr(module.defining_op(value)?, "value")
}

/// Every path to the join passes `value`, so it dominates the join unless its region has ended.
fn can_stand_for(module: &Module, value: Value, join: Value) -> bool {
    let (from, to) = (module.type_of(value), module.type_of(join));
    let region = module.region_of(module.defining_block(value));
    let outer = |&block: &Block| {
        let owner = module.block_owner(block);
        (module.role(owner) != Role::Function).then(|| module.block_of(owner))
    };
    let mut scopes = std::iter::successors(Some(module.defining_block(join)), outer);
    (from == to || module.can_cast(from, to))
        && (integer_constant(module, value).is_some() || scopes.any(|block| module.region_of(block) == region))
}

/// A cast stands where the join does, since what it claims is known only there.
fn replace(module: &mut Module, join: Value, value: Value) {
    let (point, ty) = (module.point_after_def(join), module.type_of(join));
    let replacement = match module.def(value) {
        Def::Result(constant, _) if integer_constant(module, value).is_some() => {
            let copy = module.clone_op(constant, &[]);
            module.place(copy, point);
            module.set_value_name(module.result(copy, 0), module.value_name(value));
            module.result(copy, 0)
        }
        _ => module.at(point).cast(value, ty),
    };
    module.replace_uses(join, replacement);
}
