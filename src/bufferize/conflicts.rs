//! Whether an operand can keep its buffer.

use super::aliases::{AliasSet, Claim, Obstacle};
use super::analysis::Analysis;
use super::body::{BlockId, NEVER, Order, Place};
use super::graph::{Link, Operand, OperandId, TensorId};
use crate::dialect::Role;
use crate::dialect::form::Relation;
use crate::dialect::tensors::Behaviour;
use crate::dialect::views::{Extent, Slice};
use crate::ir::{List, Module};

/// How far a chain of views, or of slices of slices, is followed.
const LONGEST_CHAIN: usize = 32;

/// A write that meets more reads than this, all of them live at once, is taken to break one.
/// Otherwise time could grow with the square of their number.
const MOST_SPARED: usize = 512;

impl Analysis<'_> {
    pub fn obstacle(&self, module: &Module, id: OperandId) -> Option<Obstacle> {
        let operand = &self.graph.operands[id];
        let aliased = operand.targets.iter().filter(|target| target.1 != Link::HandedOver).map(|target| target.0);
        let sets = self.distinct_sets(std::iter::once(operand.tensor).chain(aliased));
        if let Some(source) = self.written_read_only(operand, &sets).or_else(|| self.graph.spoiled_destination(operand))
        {
            return Some(Obstacle::ReadOnly(source));
        }
        let is_read = sets.iter().any(|set| set.is_read);
        // A set that takes the buffer over does not see the writes that the next iteration makes before it.
        let is_captured =
            |target: &(TensorId, Link)| target.1 == Link::HandedOver && self.aliases.is_captured(target.0);
        if self.races(id) && (is_read || !self.may_race_unread(module, operand))
            || operand.writes && operand.targets.iter().any(is_captured)
            || is_read && sets.iter().any(|set| set.is_raced)
        {
            return Some(Obstacle::Race);
        }
        let own = |set: &AliasSet| {
            let overwritten = operand.writes.then(|| self.overwritten_by(module, id, set));
            let claim = Claim { operand: id, definition: None };
            overwritten.flatten().or_else(|| self.overwriting(module, claim, self.graph.claimed_range(id)?, set))
        };
        sets.iter().find_map(own).or_else(|| self.clash(module, &sets))
    }

    pub fn distinct_sets(&self, tensors: impl Iterator<Item = TensorId>) -> List<AliasSet> {
        let mut leaders: List<TensorId> = tensors.map(|tensor| self.aliases.leader(tensor)).collect();
        leaders.sort_unstable();
        leaders.dedup();
        leaders.into_iter().map(|leader| *self.aliases.set(leader)).collect()
    }

    /// mlir-opt refuses any write in a set with a read-only member. Only a write that comes after it does harm.
    fn written_read_only(&self, operand: &Operand, sets: &[AliasSet]) -> Option<TensorId> {
        let marks = &self.aliases.marks;
        let is_written = operand.writes || operand.targets.iter().any(|target| marks[target.0].is_written);
        let downstream = marks[operand.tensor].read_only.filter(|_| is_written);
        let has_write = operand.writes || sets.iter().any(|set| set.writes.len() > 0);
        downstream
            .or_else(|| sets.iter().find_map(|set| set.read_only).filter(|_| has_write && !self.options.conventions))
    }

    /// mlir-opt lets the iterations of a parallel loop write a buffer that nothing reads. A call or a
    /// loop may read back what it wrote.
    fn may_race_unread(&self, module: &Module, operand: &Operand) -> bool {
        let place = self.graph.body.block_at(operand.place).parallel;
        let parallel = self.graph.op(place);
        !self.options.conventions
            && self.graph.facts[operand.tensor].parallel != place
            && matches!(module.role(parallel), Role::Loop(_))
            && !matches!(self.graph.nodes[operand.place].behaviour, Behaviour::Calls | Behaviour::Carries)
    }

    /// Whether the operand writes a buffer that parallel iterations share.
    pub fn races(&self, id: OperandId) -> bool {
        let (graph, operand) = (&self.graph, &self.graph.operands[id]);
        let parallel = graph.body.block_at(operand.place).parallel;
        let is_insertion = operand.in_place_only && operand.slice.is_some();
        let is_shared = |&tensor: &TensorId| {
            parallel != 0 && graph.facts[tensor].parallel != parallel || !is_insertion && self.is_unowned(tensor)
        };
        if !operand.writes || !self.options.check_parallel_regions {
            return false;
        }
        if is_insertion || parallel == 0 && self.parallel_inserts.is_empty() {
            return is_shared(&operand.tensor);
        }
        self.origins(operand.tensor).map_or(parallel != 0, |origins| origins.iter().any(is_shared))
    }

    /// The tensor, and those whose buffer it may have got unwritten, from a call or a loop for
    /// instance. None if there are too many.
    fn origins(&self, tensor: TensorId) -> Option<List<TensorId>> {
        let (graph, mut found, mut next) = (&self.graph, List::from_elem(tensor, 1), 0);
        while let Some(&tensor) = found.get(next) {
            next += 1;
            for made in graph.facts[tensor].definitions.iter().copied() {
                // Outside the default pipeline, a loop counts as writing its inits and copies what it is fed from outside.
                let follows_loops = self.options.conventions;
                let passes_on = |&&(source, link): &&(OperandId, Link)| {
                    if link == Link::Carried { follows_loops } else { !graph.operands[source].writes }
                };
                let slots = graph.slots.get(&graph.tensors[made].place).filter(|_| follows_loops).into_iter().flatten();
                let feeds = slots.filter(|slot| slot.result == Some(made)).map(|slot| slot.feed);
                for source in graph.tensors[made].sources.iter().filter(passes_on).map(|source| source.0).chain(feeds) {
                    let origin = graph.operands[source].tensor;
                    if !graph.tensors[made].is_opaque && !found.contains(&origin) {
                        found.push(origin);
                    }
                }
            }
            if found.len() > LONGEST_CHAIN {
                return None;
            }
        }
        Some(found)
    }

    /// An iteration owns just the part of a shared output that it inserts, even if it is the only one.
    fn is_unowned(&self, tensor: TensorId) -> bool {
        let graph = &self.graph;
        let is_owned = |&insert: &OperandId| self.lies_in_inserted_part(tensor, insert) || self.inserts_whole(insert);
        graph.facts[tensor].definitions.iter().any(|&shared| {
            graph.tensors[shared].is_argument
                && matches!(graph.nodes[self.definer(shared)].behaviour, Behaviour::Shares(_))
                && !self.parallel_inserts.get(&shared).into_iter().flatten().any(is_owned)
        })
    }

    /// Whether the destination operand `insert` receives a tensor that is as large as itself.
    fn inserts_whole(&self, insert: OperandId) -> bool {
        let [source, target] = [insert - 1, insert].map(|id| self.graph.operands[id].tensor);
        let is_static = |slice: u32| self.graph.slices[slice as usize].sizes.iter().all(|size| size.value().is_none());
        let is_whole = self.graph.facts[source].anchor == target
            || self.graph.tensors[source].ty == self.graph.tensors[target].ty
                && self.graph.operands[insert].slice.is_some_and(is_static);
        is_whole && self.graph.keeps_order(insert)
    }

    /// A write in one of the sets that breaks a claim in another.
    pub fn clash(&self, module: &Module, sets: &[AliasSet]) -> Option<Obstacle> {
        let (claims, writes, everywhere) = (&self.aliases.claims, &self.aliases.writes, (0, NEVER));
        let writers = sets.iter().enumerate().filter(|(_, set)| set.writes.len() > 0);
        let mut pairs = writers
            .flat_map(|(at, writer)| sets[..at].iter().chain(&sets[at + 1..]).map(move |reader| (writer, reader)));
        pairs.find_map(|(writer, reader)| {
            if writer.writes.len() <= reader.claims.len() {
                writes.find(writer.writes, everywhere, &mut |_, write| self.overwritten_by(module, write, reader))
            } else {
                claims
                    .find(reader.claims, everywhere, &mut |range, claim| self.overwriting(module, claim, range, writer))
            }
        })
    }

    fn overwritten_by(&self, module: &Module, write: OperandId, set: &AliasSet) -> Option<Obstacle> {
        let (range, mut spared) = (self.graph.duration(write), 0);
        self.aliases.claims.find(set.claims, range, &mut |_, claim| self.breach(module, write, claim, &mut spared))
    }

    fn overwriting(&self, module: &Module, claim: Claim, range: (Place, Place), set: &AliasSet) -> Option<Obstacle> {
        let mut spared = 0;
        self.aliases.writes.find(set.writes, range, &mut |_, write| self.breach(module, write, claim, &mut spared))
    }

    /// The write is known to lie in the claim's range.
    fn breach(&self, module: &Module, write: OperandId, claim: Claim, spared: &mut usize) -> Option<Obstacle> {
        let roots = |id: OperandId| self.graph.facts[self.graph.operands[id].tensor].roots;
        let may_overlap = roots(write) & roots(claim.operand) != 0;
        let breaks = match claim.definition {
            None => may_overlap && self.breaks_hold(write, claim.operand),
            Some(_) if !may_overlap && self.options.conventions => false,
            Some(definition) => self.breaks_read(module, write, claim.operand, definition),
        };
        *spared += usize::from(self.options.conventions);
        (breaks || *spared > MOST_SPARED).then_some(Obstacle::Overwrites { write, claim })
    }

    fn breaks_hold(&self, write: OperandId, hold: OperandId) -> bool {
        let graph = &self.graph;
        let (writer, holder) = (&graph.operands[write], &graph.operands[hold]);
        let is_newer = matches!(graph.nodes[holder.place].behaviour, Behaviour::Feeds)
            && holder.holds.is_some_and(|range| graph.facts[writer.tensor].earliest > range.0);
        let is_beside = writer.place == holder.place && holder.writes && self.are_apart(write, hold);
        write != hold
            && !is_newer
            && !is_beside
            && (writer.place < holder.place || graph.body.may_precede(holder.place, writer.place, None))
    }

    fn breaks_read(&self, module: &Module, write: OperandId, read: OperandId, definition: TensorId) -> bool {
        let graph = &self.graph;
        let (writer, reader, made) = (&graph.operands[write], &graph.operands[read], &graph.tensors[definition]);
        let precedes_definition = if made.is_argument {
            writer.place < made.place
        } else if writer.place == made.place {
            writer.targets.iter().any(|target| target.0 == definition)
                && (writer.targets.len() == 1 || self.options.conventions)
        } else {
            graph.body.contains(made.place, writer.place)
        };
        if precedes_definition {
            return false;
        }
        match graph.body.order(made.block, writer.place, reader.place) {
            Order::No => false,
            Order::Directly if write == read || self.is_elementwise(module, reader, write) => false,
            order => !self.spares_part(module, write, read, order == Order::Directly, made.block),
        }
    }

    /// Whether one op reads each element of a buffer only as it writes that same element.
    fn is_elementwise(&self, module: &Module, reader: &Operand, write: OperandId) -> bool {
        let (conventions, writer) = (self.options.conventions, &self.graph.operands[write]);
        let fills_whole = || {
            let shape = module.shape(self.graph.tensors[writer.tensor].ty).unwrap_or_default();
            (conventions || writer.in_place_only)
                && self.graph.keeps_order(write)
                && !shape.contains(&crate::ir::DYNAMIC)
        };
        reader.place == writer.place
            && (module.may_share_buffer(reader.at.op, reader.at.index(), writer.at.index(), conventions)
                || fills_whole())
            && (self.is_made_from(reader.tensor, writer.tensor) || self.is_made_from(writer.tensor, reader.tensor))
    }

    /// Whether `late` is `early`, updated, cast or sliced whole.
    fn is_made_from(&self, late: TensorId, early: TensorId) -> bool {
        let graph = &self.graph;
        let is_whole = |cut: &Operand, part: TensorId| {
            let is_plain = |slice: &Slice| {
                slice.sizes.iter().all(|size| size.value().is_none())
                    && slice.strides.iter().all(|&stride| stride == Extent::Static(1))
            };
            graph.tensors[part].ty == graph.tensors[cut.tensor].ty
                && cut.slice.is_some_and(|slice| is_plain(&graph.slices[slice as usize]))
        };
        let step = |&id: &TensorId| match graph.tensors[id].sources[..] {
            [(source, link)]
                if link == Link::Is(Relation::Same)
                    || link == Link::Is(Relation::Slice) && is_whole(&graph.operands[source], id) =>
            {
                Some(graph.operands[source].tensor)
            }
            _ => None,
        };
        std::iter::successors(Some(late), step).take(LONGEST_CHAIN).any(|id| id == early)
    }

    /// Whether the write leaves alone the part of the buffer that the read needs.
    fn spares_part(
        &self,
        module: &Module,
        write: OperandId,
        read: OperandId,
        is_direct: bool,
        defined: BlockId,
    ) -> bool {
        let graph = &self.graph;
        let (writer, reader) = (&graph.operands[write], &graph.operands[read]);
        let is_insertion = |operand: &Operand| operand.writes && operand.slice.is_some();
        let is_invariant = |slice: u32| {
            let Slice { offsets, sizes, strides } = &graph.slices[slice as usize];
            let mut values = offsets.iter().chain(sizes).chain(strides).filter_map(|extent| extent.value());
            values.all(|value| {
                [0, defined].iter().any(|&block| graph.body.blocks[block].block == module.defining_block(value))
            })
        };
        // An insertion needs its destination only outside the slice.
        if is_insertion(reader)
            && (is_direct || reader.slice.is_some_and(is_invariant))
            && !writer.targets.iter().any(|target| target.1 == Link::HandedOver)
            && self.lies_in_inserted_part(writer.tensor, read)
        {
            return true;
        }
        // Putting a slice back where it came from changes nothing in it.
        if is_insertion(writer)
            && reader.tensor == graph.operands[write - 1].tensor
            && self.lies_in_inserted_part(reader.tensor, write)
        {
            return true;
        }
        self.are_apart(write, read)
    }

    /// Whether the write and the other operand lie in disjoint slices of one tensor.
    fn are_apart(&self, write: OperandId, other: OperandId) -> bool {
        let graph = &self.graph;
        let part = |id: OperandId| {
            let own = graph.operands[id].slice.filter(|_| id == write || !graph.operands[id].writes).map(|_| id);
            let source =
                &graph.operands[own.or_else(|| graph.slicing(graph.facts[graph.operands[id].tensor].anchor))?];
            Some((source.tensor, &graph.slices[source.slice? as usize]))
        };
        self.options.conventions
            && part(write).zip(part(other)).is_some_and(|(a, b)| a.0 == b.0 && are_disjoint(a.1, b.1))
    }

    /// Whether the tensor was made from the very slice that the destination operand `insert` receives.
    fn lies_in_inserted_part(&self, tensor: TensorId, insert: OperandId) -> bool {
        let (graph, insert) = (&self.graph, &self.graph.operands[insert]);
        let cut = |part: TensorId| graph.slicing(part).map(|source| &graph.operands[source]);
        // Put back, a slice that is reordered within that one would move elements.
        let outer = |&part: &TensorId| {
            cut(part).filter(|_| !graph.tensors[part].is_reordered).map(|source| graph.facts[source.tensor].anchor)
        };
        let parts = std::iter::successors(Some(graph.facts[tensor].anchor), outer).take(LONGEST_CHAIN);
        parts.filter_map(cut).any(|source| (source.tensor, source.slice) == (insert.tensor, insert.slice))
    }
}

fn are_disjoint(a: &Slice, b: &Slice) -> bool {
    let span = |slice: &Slice, axis: usize| match [slice.offsets[axis], slice.sizes[axis], slice.strides[axis]] {
        [Extent::Static(offset), Extent::Static(size), Extent::Static(stride)] if stride > 0 => {
            Some((offset, offset.checked_add(size.checked_sub(1)?.checked_mul(stride)?)?))
        }
        _ => None,
    };
    (0..a.offsets.len()).any(|axis| span(a, axis).zip(span(b, axis)).is_some_and(|(a, b)| a.1 < b.0 || b.1 < a.0))
}
