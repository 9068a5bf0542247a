//! Which tensors may share a buffer under the choices made so far, and what is done to that buffer.

use petgraph::unionfind::UnionFind;

use super::body::{NEVER, Place};
use super::graph::{Graph, Link, OperandId, Storage, TensorId};
use super::intervals::{Forest, Intervals};
use super::numbered::Numbered;
use crate::ir::List;

/// A reason why a buffer must not be written for a while.
#[derive(Clone, Copy)]
pub(super) struct Claim {
    pub operand: OperandId,
    /// The definition that the operand reads; None if the operand holds the buffer.
    pub definition: Option<TensorId>,
}

/// Tensors that may overlap in memory while they are live.
#[derive(Clone, Copy, Default)]
pub(super) struct AliasSet {
    pub claims: Intervals,
    /// The operands that write in place, each for the duration of its op.
    pub writes: Intervals,
    pub is_read: bool,
    /// Parallel iterations write it.
    pub is_raced: bool,
    pub read_only: Option<TensorId>,
    /// It may have been handed the buffer of another set.
    pub inherits: bool,
}

/// What flows along the links that are in place. A set blurs it, since it has no direction.
#[derive(Clone, Default)]
pub(super) struct Marks {
    /// It may lie in the read-only buffer of that tensor.
    pub read_only: Option<TensorId>,
    /// It may lie in a buffer that is neither new nor a parameter's.
    pub is_foreign: bool,
    /// It may lie in such a buffer that is read-only.
    pub is_constant: bool,
    /// Its buffer may be written through it, or through what is made from it.
    pub is_written: bool,
    /// Its buffer may be referred to for ever.
    pub is_kept: bool,
    upstream: List<TensorId>,
    downstream: List<TensorId>,
}

pub(super) struct Aliases {
    members: UnionFind<TensorId>,
    sets: Numbered<AliasSet>,
    /// Tensors that may have the same buffer at any time: sets, joined by hand-overs.
    families: UnionFind<TensorId>,
    /// By family, the first place that defines a member.
    first_places: Numbered<Place>,
    /// By family: a use with no known end has the buffer of a member.
    captured: Numbered<bool>,
    pub marks: Numbered<Marks>,
    pub claims: Forest<Claim>,
    pub writes: Forest<OperandId>,
}

impl Aliases {
    /// Every tensor alone, with its reads.
    pub fn new(graph: &Graph) -> Aliases {
        let count = graph.tensors.len();
        let mut aliases = Aliases {
            members: UnionFind::new(count),
            sets: Numbered::beside(&graph.tensors, AliasSet::default()),
            families: UnionFind::new(count),
            first_places: graph.tensors.iter().map(|tensor| tensor.place).collect(),
            captured: Numbered::beside(&graph.tensors, false),
            marks: Numbered::beside(&graph.tensors, Marks::default()),
            claims: Forest::with_capacity(graph.operands.len()),
            writes: Forest::with_capacity(count),
        };
        for (id, tensor) in graph.tensors.numbered() {
            let (marks, is_foreign) = (&mut aliases.marks[id], matches!(tensor.storage, Storage::Foreign { .. }));
            if let Storage::Parameter { writable: false } | Storage::Foreign { writable: false } = tensor.storage {
                (marks.read_only, marks.is_constant) = (Some(id), is_foreign);
            }
            (marks.is_foreign, aliases.sets[id].read_only) = (is_foreign, marks.read_only);
        }
        for (id, operand) in graph.operands.numbered().filter(|(_, operand)| operand.reads) {
            let set = &mut aliases.sets[operand.tensor];
            set.is_read = true;
            for &definition in &graph.facts[operand.tensor].definitions {
                let made = &graph.tensors[definition];
                let start = if made.is_argument { made.place } else { graph.body.sites[made.place].end };
                let claim = Claim { operand: id, definition: Some(definition) };
                aliases.claims.insert(&mut set.claims, (start, graph.body.horizon(made.block, operand.place)), claim);
            }
            // A copy would be made late too, so no choice helps.
            if graph.is_read_late(operand) {
                let claim = Claim { operand: id, definition: None };
                aliases.claims.insert(&mut set.claims, graph.ever_after(operand), claim);
                (aliases.captured[operand.tensor], aliases.marks[operand.tensor].is_kept) = (true, true);
            }
        }
        aliases
    }

    pub fn is_captured(&self, id: TensorId) -> bool {
        self.captured[self.family(id)]
    }

    /// The member that stands for the tensor's set.
    pub fn leader(&self, id: TensorId) -> TensorId {
        self.members.find(id)
    }

    pub fn set(&self, id: TensorId) -> &AliasSet {
        &self.sets[self.leader(id)]
    }

    pub fn family(&self, id: TensorId) -> TensorId {
        self.families.find(id)
    }

    /// Whether the tensor's family has a member from before the op at `place`.
    pub fn reaches_before(&self, id: TensorId, place: Place) -> bool {
        self.first_places[self.family(id)] <= place
    }

    pub fn merge(&mut self, a: TensorId, b: TensorId) {
        self.relate(a, b);
        let (one, other) = (*self.set(a), *self.set(b));
        if self.members.union(a, b) {
            let leader = self.leader(a);
            self.sets[leader] = AliasSet {
                claims: self.claims.merge(one.claims, other.claims),
                writes: self.writes.merge(one.writes, other.writes),
                is_read: one.is_read || other.is_read,
                is_raced: one.is_raced || other.is_raced,
                read_only: one.read_only.or(other.read_only),
                inherits: one.inherits || other.inherits,
            };
        }
    }

    fn relate(&mut self, a: TensorId, b: TensorId) {
        let first = self.first_places[self.family(a)].min(self.first_places[self.family(b)]);
        let is_captured = self.is_captured(a) || self.is_captured(b);
        self.families.union(a, b);
        let family = self.family(a);
        (self.first_places[family], self.captured[family]) = (first, is_captured);
    }

    /// Records that the operand keeps its buffer.
    pub fn keep(&mut self, graph: &Graph, id: OperandId, races: bool) {
        let (operand, leader) = (&graph.operands[id], self.leader(graph.operands[id].tensor));
        let set = &mut self.sets[leader];
        if operand.writes {
            self.writes.insert(&mut set.writes, graph.duration(id), id);
            set.is_raced |= races;
        }
        if let Some(range) = graph.claimed_range(id) {
            self.claims.insert(&mut set.claims, range, Claim { operand: id, definition: None });
        }
        let family = self.family(operand.tensor);
        self.captured[family] |= operand.captures;
        let is_kept = operand.captures || operand.holds.is_some_and(|range| range.1 == NEVER);
        self.mark_upstream(operand.tensor, operand.writes, is_kept);
        for &(target, link) in &operand.targets {
            if link == Link::HandedOver {
                self.relate(operand.tensor, target);
                let leader = self.leader(target);
                self.sets[leader].inherits = true;
            } else {
                self.merge(operand.tensor, target);
            }
            self.marks[operand.tensor].downstream.push(target);
            self.marks[target].upstream.push(operand.tensor);
            self.mark_upstream(operand.tensor, self.marks[target].is_written, self.marks[target].is_kept);
            self.mark_downstream(operand.tensor, target);
        }
    }

    fn mark_upstream(&mut self, id: TensorId, is_written: bool, is_kept: bool) {
        let mut pending = List::from_elem(id, 1);
        while let Some(id) = pending.pop() {
            let marks = &mut self.marks[id];
            if is_written && !marks.is_written || is_kept && !marks.is_kept {
                (marks.is_written, marks.is_kept) = (marks.is_written || is_written, marks.is_kept || is_kept);
                pending.extend_from_slice(&marks.upstream);
            }
        }
    }

    fn mark_downstream(&mut self, source: TensorId, target: TensorId) {
        let Marks { read_only, is_foreign, is_constant, .. } = self.marks[source];
        let mut pending = List::from_elem(target, 1);
        while let Some(id) = pending.pop() {
            let marks = &mut self.marks[id];
            let joined =
                (marks.read_only.or(read_only), marks.is_foreign || is_foreign, marks.is_constant || is_constant);
            if joined != (marks.read_only, marks.is_foreign, marks.is_constant) {
                (marks.read_only, marks.is_foreign, marks.is_constant) = joined;
                pending.extend_from_slice(&marks.downstream);
            }
        }
    }
}

impl Graph {
    /// The places of the operand's op and of all that it holds.
    pub fn duration(&self, id: OperandId) -> (Place, Place) {
        let place = self.operands[id].place;
        (place, self.body.sites[place].end)
    }

    /// The range that the operand holds, unless no other operand stands in it.
    pub fn claimed_range(&self, id: OperandId) -> Option<(Place, Place)> {
        let (operand, node) = (&self.operands[id], &self.nodes[self.operands[id].place]);
        let is_alone = |&(start, end): &(Place, Place)| {
            matches!(node.behaviour, crate::dialect::tensors::Behaviour::Computes(_))
                && node.results.len() < 2
                && start == operand.place
                && self.operands.get(node.operands.end).is_none_or(|next| next.place > end)
        };
        let ever_after = operand.captures.then(|| self.ever_after(operand));
        ever_after.or(operand.holds).filter(|range| !is_alone(range))
    }
}

#[derive(Clone, Copy)]
pub(super) enum Obstacle {
    Overwrites { write: OperandId, claim: Claim },
    ReadOnly(TensorId),
    Race,
}
