//! What holds for each tensor whichever operands stay in place. One pass finds it all, so that no
//! question has to walk a chain of definitions.

use super::body::Place;
use super::graph::{Facts, Graph, Link, OperandId, Roots, Slot, TensorId};
use super::options::Options;
use crate::dialect::form::Relation;
use crate::ir::{List, Map};

/// A tensor that may show more definitions than this counts as a definition itself.
const MOST_DEFINITIONS: usize = 8;

impl Graph {
    pub fn find_facts(&mut self, options: &Options) {
        let mut bit: Roots = 1;
        for (id, tensor) in self.tensors.numbered() {
            let is_branch_target = tensor.is_argument && !tensor.sources.is_empty() || tensor.is_opaque;
            let is_view = !tensor.sources.is_empty() && tensor.sources.iter().all(|source| is_certain(source.1));
            bit = bit.rotate_left(u32::from(!is_view));
            self.facts.push(Facts {
                is_read: false,
                definitions: List::from_elem(id, usize::from(!tensor.is_undefined)),
                parallel: self.body.blocks[tensor.block].parallel,
                anchor: id,
                base: id,
                roots: if is_branch_target {
                    Roots::MAX
                } else if is_view {
                    0
                } else {
                    bit
                },
                earliest: if is_branch_target { 0 } else { tensor.place },
            });
        }
        for at in 0..self.body.post_order.len() {
            let place = self.body.post_order[at];
            for result in self.nodes[place].results.clone() {
                self.inherit(result);
            }
            if let Some(slots) = self.slots.get(&place).cloned() {
                self.inherit_through_loop(&slots, options);
            }
        }
        self.find_reads();
    }

    fn inherit(&mut self, id: TensorId) {
        let (tensor, mut own) = (&self.tensors[id], self.facts[id].clone());
        let sources = || tensor.sources.iter().map(|&(source, link)| (&self.operands[source], link));
        let facts = || sources().map(|(source, _)| &self.facts[source.tensor]);
        let siblings = self.siblings.get(&id).into_iter().flatten().map(|&sibling| &self.facts[sibling]);
        for other in facts().chain(siblings) {
            (own.roots, own.earliest) = (own.roots | other.roots, own.earliest.min(other.earliest));
        }
        if let Some(first) = facts().next().filter(|_| !tensor.is_opaque) {
            let mut shown: List<TensorId> = facts().flat_map(|facts| facts.definitions.iter().copied()).collect();
            shown.sort_unstable();
            shown.dedup();
            let is_made_inside = shown.iter().any(|&shown| self.tensors[shown].place > tensor.place);
            if !is_made_inside && sources().all(|(source, link)| !source.writes && is_certain(link)) {
                own.parallel = facts().map(|facts| facts.parallel).fold(own.parallel, Place::min);
                if shown.len() <= MOST_DEFINITIONS {
                    own.definitions = shown;
                }
            }
            if !tensor.is_reordered && sources().all(|(_, link)| matches!(link, Link::Is(_))) {
                if facts().all(|facts| facts.base == first.base) {
                    own.base = first.base;
                }
                if self.slicing(id).is_none() && facts().all(|facts| self.is_same_part(facts.anchor, first.anchor)) {
                    own.anchor = first.anchor;
                }
            }
        }
        self.facts[id] = own;
    }

    /// The operand that the tensor is a slice of.
    pub fn slicing(&self, id: TensorId) -> Option<OperandId> {
        self.tensors[id].sources.first().filter(|source| source.1 == Link::Is(Relation::Slice)).map(|source| source.0)
    }

    fn is_same_part(&self, a: TensorId, b: TensorId) -> bool {
        let part = |id| self.slicing(id).map(|source| (self.operands[source].tensor, self.operands[source].slice));
        a == b || part(a).is_some() && part(a) == part(b)
    }

    /// The init that always becomes the slot's result, if `origin` leads from each feed to the
    /// argument in its own position.
    pub fn lane(
        &self,
        slots: &[Slot],
        slot: &Slot,
        is_from: impl Fn(OperandId, TensorId) -> bool,
    ) -> Option<OperandId> {
        let partner = &slots[slot.partner?];
        partner.init.filter(|_| is_from(slot.feed, partner.argument) && is_from(partner.feed, slot.argument))
    }

    fn inherit_through_loop(&mut self, slots: &[Slot], options: &Options) {
        let given = |slot: &Slot| {
            [slot.init, Some(slot.feed)].into_iter().flatten().map(|at| &self.facts[self.operands[at].tensor])
        };
        let mut reach: Vec<(Roots, Place)> = (slots.iter())
            .map(|slot| {
                given(slot)
                    .fold((0, Place::MAX), |(roots, first), facts| (roots | facts.roots, first.min(facts.earliest)))
            })
            .collect();
        // A feed that may be another slot's argument may be whatever that slot may be.
        loop {
            let mut by_bit: Map<Roots, (Roots, Place)> = Map::default();
            for (slot, &(roots, first)) in slots.iter().zip(&reach) {
                let entry = by_bit.entry(self.facts[slot.argument].roots).or_insert((roots, first));
                *entry = (entry.0 | roots, entry.1.min(first));
            }
            let widen = |&own: &(Roots, Place)| {
                let reached = by_bit.iter().filter(|(bit, _)| own.0 & **bit != 0);
                reached.fold(own, |own, (_, other)| (own.0 | other.0, own.1.min(other.1)))
            };
            let widened: Vec<_> = reach.iter().map(widen).collect();
            if std::mem::replace(&mut reach, widened) == reach {
                break;
            }
        }
        for (slot, (roots, earliest)) in slots.iter().zip(reach) {
            let Some(result) = slot.result else { continue };
            // Outside the default pipeline, a feed that leaves its lane is copied.
            let stays = |feed: OperandId, argument| {
                !options.conventions || self.facts[self.operands[feed].tensor].base == argument
            };
            let init = self.lane(slots, slot, stays).map(|init| &self.facts[self.operands[init].tensor]);
            let (anchor, base) = init.map_or((result, result), |init| (init.anchor, init.base));
            let own = &mut self.facts[result];
            (own.anchor, own.base, own.roots, own.earliest) =
                (anchor, base, own.roots | roots, own.earliest.min(earliest));
        }
    }

    /// Marks the tensors that are read, through any number of views.
    fn find_reads(&mut self) {
        let inits: Map<TensorId, OperandId> =
            self.slots.values().flatten().filter_map(|slot| Some((slot.argument, slot.init?))).collect();
        let mut pending: Vec<TensorId> =
            self.operands.iter().filter(|use_| use_.reads).map(|use_| use_.tensor).collect();
        while let Some(id) = pending.pop() {
            if std::mem::replace(&mut self.facts[id].is_read, true) {
                continue;
            }
            let views =
                self.tensors[id].sources.iter().map(|source| source.0).filter(|&source| !self.operands[source].writes);
            for source in views.chain(inits.get(&id).copied()).collect::<List<_>>() {
                self.operands[source].reads = true;
                pending.push(self.operands[source].tensor);
            }
        }
    }

    /// Whether a copy for the operand has to have the contents.
    pub fn needs_contents(&self, id: OperandId) -> bool {
        self.operands[id].reads && !self.facts[self.operands[id].tensor].definitions.is_empty()
    }
}

/// Whether the link's target is no other buffer than those of its sources.
fn is_certain(link: Link) -> bool {
    matches!(link, Link::Is(Relation::Same | Relation::Reshaped | Relation::Slice))
}
