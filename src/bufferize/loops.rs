//! The buffers that a sequential loop carries.
//!
//! A body is analysed as if each of its arguments were a writable buffer that nothing else refers
//! to. What follows makes that true wherever the body relies on it.

use petgraph::unionfind::UnionFind;

use super::analysis::Analysis;
use super::body::{NEVER, Place};
use super::graph::{Choice, Link, OperandId, Roots, Slot, Storage, TensorId};
use super::outcome::Reason;
use crate::diagnostic::{DiagnosticKind, Result};
use crate::dialect::form::Relation;
use crate::dialect::tensors::Behaviour;
use crate::ir::{List, Map, MlirVersion, Module, OrderedMap};

/// Each result of a group may be any of its inits. A wider group starts from copies, so that such pairs stay few.
const GROUP_LIMIT: usize = 128;

/// How the slots of one loop are fed.
struct Feeding {
    place: Place,
    slots: Vec<Slot>,
    /// By slot, the slots whose argument its feed may be.
    sources: Vec<List<usize>>,
    /// By slot, the other slots whose feed may overlap its own.
    rivals: Vec<List<usize>>,
    /// By slot: its buffer may be written, so nothing else may refer to it.
    exclusive: Vec<bool>,
}

impl Analysis<'_> {
    fn fed(&self, slot: &Slot) -> TensorId {
        self.graph.operands[slot.feed].tensor
    }

    fn is_copied(&self, id: OperandId) -> bool {
        self.graph.operands[id].choice == Choice::Copy
    }

    fn copy_feed(&mut self, slot: &Slot) {
        self.graph.choose_copy(slot.feed, Reason::Carried);
    }

    /// Whether the slot's feed may be a buffer from outside the loop at `place`.
    fn is_fed_from_outside(&self, slot: &Slot, place: Place) -> bool {
        self.graph.facts[self.fed(slot)].earliest <= place && self.aliases.reaches_before(self.fed(slot), place)
    }

    fn feeding(&self, place: Place) -> Feeding {
        let (graph, slots) = (&self.graph, self.graph.slots[&place].clone());
        let roots = |tensor: TensorId| -> Roots { graph.facts[tensor].roots };
        let block = |slot: &Slot| graph.body.sites[graph.operands[slot.feed].place].block;
        let (mut arguments, mut feeds) = <(Map<_, List<usize>>, Map<_, List<usize>>)>::default();
        for (index, slot) in slots.iter().enumerate() {
            arguments
                .entry((graph.tensors[slot.argument].block, self.aliases.family(slot.argument)))
                .or_default()
                .push(index);
            feeds.entry((block(slot), self.aliases.leader(self.fed(slot)))).or_default().push(index);
        }
        let (mut sources, mut rivals) = (Vec::new(), Vec::new());
        for (index, slot) in slots.iter().enumerate() {
            let overlaps = |tensor: TensorId| roots(tensor) & roots(self.fed(slot)) != 0;
            let related = arguments.get(&(block(slot), self.aliases.family(self.fed(slot)))).into_iter().flatten();
            sources.push(related.copied().filter(|&other| overlaps(slots[other].argument)).collect());
            let aliased = feeds[&(block(slot), self.aliases.leader(self.fed(slot)))].iter().copied();
            rivals.push(aliased.filter(|&other| other != index && overlaps(self.fed(&slots[other]))).collect());
        }
        Feeding { place, exclusive: vec![false; slots.len()], slots, sources, rivals }
    }

    /// Gives the slots, and those that feed them, buffers of their own. A feed is copied if need be.
    fn make_exclusive(&mut self, feeding: &mut Feeding, mut pending: Vec<usize>) {
        while let Some(index) = pending.pop() {
            if std::mem::replace(&mut feeding.exclusive[index], true) {
                continue;
            }
            let slot = feeding.slots[index];
            let marks = &self.aliases.marks[self.fed(&slot)];
            let is_shared = feeding.rivals[index].iter().any(|&rival| !self.is_copied(feeding.slots[rival].feed));
            let is_kept = marks.is_kept || self.aliases.is_captured(self.fed(&slot));
            if is_shared || marks.is_foreign || is_kept || self.is_fed_from_outside(&slot, feeding.place) {
                self.copy_feed(&slot);
            } else {
                pending.extend(&feeding.sources[index]);
            }
        }
    }

    /// The groups of slots among which buffers move.
    fn groups(&self, feeding: &Feeding) -> Vec<Vec<usize>> {
        let mut joined = UnionFind::new(feeding.slots.len());
        let is_kept = |index: &usize| !self.is_copied(feeding.slots[*index].feed);
        for index in (0..feeding.slots.len()).filter(is_kept) {
            for &other in
                feeding.sources[index].iter().chain(feeding.rivals[index].iter().filter(|rival| is_kept(rival)))
            {
                joined.union(index, other);
            }
        }
        let mut groups: OrderedMap<usize, Vec<usize>> = OrderedMap::default();
        for index in 0..feeding.slots.len() {
            groups.entry(joined.find_mut(index)).or_default().push(index);
        }
        groups.into_values().collect()
    }

    /// Decides the feeds and the inits of a loop whose body is decided, for the default pipeline.
    pub fn settle_loop(&mut self, module: &Module, place: Place) {
        let mut feeding = self.feeding(place);
        // A buffer that stays in use after its iteration must be one that nothing else has, then or later.
        for slot in &feeding.slots {
            if self.aliases.is_captured(self.fed(slot)) && !self.is_fed_from_outside(slot, place) {
                self.copy_feed(slot);
            }
        }
        let is_needed_alone = |&index: &usize| {
            let argument = feeding.slots[index].argument;
            self.aliases.marks[argument].is_written || self.aliases.is_captured(argument)
        };
        let alone = (0..feeding.slots.len()).filter(is_needed_alone).collect();
        self.make_exclusive(&mut feeding, alone);
        let mut inits = Vec::new();
        for group in self.groups(&feeding) {
            let slots: Vec<Slot> = group.iter().map(|&index| feeding.slots[index]).collect();
            let results: List<TensorId> = slots.iter().filter_map(|slot| slot.result).collect();
            let is_wide: bool = group.len() > GROUP_LIMIT;
            let is_exclusive = is_wide
                || group.iter().any(|&index| feeding.exclusive[index])
                || self.clash(module, &self.distinct_sets(results.iter().copied())).is_some();
            if is_exclusive {
                self.make_exclusive(&mut feeding, group.clone());
            } else {
                results.iter().for_each(|&result| self.aliases.merge(results[0], result));
            }
            for slot in &slots {
                self.settle_feed(module, place, slot, if is_exclusive { &[] } else { &results });
            }
            let moves = results.len() > 1 || slots.iter().filter(|slot| slot.init.is_some()).count() > 1;
            let link = if is_exclusive && moves { Link::HandedOver } else { Link::Carried };
            let is_replaced =
                slots.len() == 1 && (feeding.sources[group[0]].is_empty() || self.is_copied(slots[0].feed));
            let trips = module.constant_trip_count(self.graph.op(place), |bound| module.constant_int(bound));
            let reached: &[TensorId] =
                if is_replaced && !is_exclusive && trips.is_some_and(|trips| trips > 0) { &[] } else { &results };
            let is_captured = slots.iter().any(|slot| self.aliases.is_captured(slot.argument));
            for init in slots.iter().filter_map(|slot| slot.init) {
                if is_captured || is_wide {
                    self.graph.choose_copy(init, Reason::Carried);
                    continue;
                }
                let holds = if link == Link::HandedOver {
                    (self.graph.body.earliest_successor(place), NEVER)
                } else {
                    self.graph.duration(init)
                };
                let operand = &mut self.graph.operands[init];
                operand.targets = reached.iter().map(|&result| (result, link)).collect();
                operand.writes = is_exclusive;
                operand.holds = is_exclusive.then_some(holds);
                inits.push(init);
            }
        }
        for init in inits {
            self.decide(module, init);
        }
    }

    /// `results` are those that the feed may become, unless it is exclusive.
    fn settle_feed(&mut self, module: &Module, place: Place, slot: &Slot, results: &[TensorId]) {
        let is_outer = self.is_fed_from_outside(slot, place);
        if self.is_copied(slot.feed) || is_outer && self.aliases.set(self.fed(slot)).inherits {
            return self.copy_feed(slot);
        }
        // What lives only inside the loop is dead once it ends, and need not count as an alias.
        let link = if is_outer { Link::Is(Relation::Maybe) } else { Link::HandedOver };
        let operand = &mut self.graph.operands[slot.feed];
        operand.targets = results.iter().map(|&result| (result, link)).collect();
        operand.holds = is_outer.then_some((place, self.graph.body.sites[place].end));
        self.decide(module, slot.feed);
    }

    /// Copies the feeds that could make a result anything but its own init or a new buffer, which is
    /// what mlir-opt's analysis assumes of it.
    pub fn confine_feeds(&mut self) {
        let places: Vec<Place> = self.graph.slots.keys().copied().collect();
        for place in places {
            let Feeding { slots, sources, rivals, .. } = self.feeding(place);
            let stays =
                |slot: &Slot| self.graph.lane(&slots, slot, |feed, argument| self.has_buffer(feed, argument)).is_some();
            let stays: Vec<bool> = slots.iter().map(stays).collect();
            for (index, slot) in slots.iter().enumerate().rev() {
                let is_shared = rivals[index].iter().any(|&rival| !self.is_copied(slots[rival].feed));
                let is_strange =
                    is_shared || self.aliases.marks[self.fed(slot)].is_foreign || self.is_fed_from_outside(slot, place);
                let is_copied = match (slot.init, slot.result) {
                    (Some(_), Some(_)) => {
                        !stays[index] && (is_strange || sources[index].iter().any(|&source| source != index))
                    }
                    (None, _) => !stays[index],
                    // The first region of a `while` may write its argument before it passes a copy on.
                    (Some(_), None) => self.aliases.marks[slot.argument].is_written && is_strange,
                };
                if is_copied || self.aliases.is_captured(self.fed(slot)) {
                    self.copy_feed(slot);
                }
            }
        }
    }

    /// Refuses the new buffers that the options do not let a loop, a conditional or a function yield.
    pub fn check_yields(&self, module: &Module) -> Result<()> {
        let (graph, options) = (&self.graph, self.options);
        let refuse = |id: OperandId, message: String, option: &str| {
            let error = DiagnosticKind::Conflict.error(module.span(graph.operands[id].at.op), message);
            Err(error.with_help(format!("add `{option}` to the options of one-shot-bufferize")))
        };
        let is_15 = module.version == MlirVersion::V15;
        if !(options.allow_return_allocs_from_loops || is_15 && options.allow_return_allocs) {
            for slots in graph.body.post_order.iter().filter_map(|place| graph.slots.get(place)) {
                let strays = |slot: &&Slot| {
                    slot.result.is_some()
                        && graph.lane(slots, slot, |feed, argument| self.has_buffer(feed, argument)).is_none()
                };
                if let Some(slot) = slots.iter().find(strays) {
                    let partner = slot
                        .partner
                        .map(|partner| &slots[partner])
                        .filter(|partner| self.has_buffer(slot.feed, partner.argument));
                    let feed = partner.unwrap_or(slot).feed;
                    let message = format!(
                        "yield operand #{} is not equivalent to the corresponding iter bbArg",
                        graph.operands[feed].at.index
                    );
                    return refuse(
                        feed,
                        message,
                        if is_15 { "allow-return-allocs" } else { "allow-return-allocs-from-loops" },
                    );
                }
            }
        }
        for (id, operand) in graph.operands.numbered().filter(|_| !options.allow_return_allocs) {
            let is_exit = matches!(graph.nodes[operand.place].behaviour, Behaviour::Returns | Behaviour::Yields(_));
            let owner = graph.body.block_at(operand.place).owner;
            let is_new = |tensor: TensorId| {
                let tensor = graph.tensors.get(tensor);
                tensor.is_some_and(|tensor| {
                    !tensor.is_argument && tensor.place > owner && tensor.storage == Storage::Ours
                })
            };
            if is_exit && is_new(self.buffers[operand.tensor]) {
                let message = format!(
                    "operand #{} of ReturnLike op does not satisfy destination passing style",
                    operand.at.index
                );
                return refuse(id, message, "allow-return-allocs");
            }
        }
        Ok(())
    }
}
