//! Decides, one operand after another, which keep their buffer.

use super::aliases::{Aliases, Obstacle};
use super::body::Place;
use super::context::Context;
use super::destinations::{DESTINATION_HELP, diverted};
use super::graph::{Choice, Graph, Link, OperandId, TensorId};
use super::numbered::Numbered;
use super::options::{Heuristic, Options};
use super::outcome::Reason;
use crate::diagnostic::{Diagnostic, DiagnosticKind, Result, Span};
use crate::dialect::form::Relation;
use crate::dialect::tensors::Behaviour;
use crate::ir::{List, Map, Module, Op, Set};

/// Stands for the buffer of a recursive call's result, which may still turn out to be any.
pub(super) const ANY_BUFFER: TensorId = TensorId::MAX;

pub(super) struct Analysis<'o> {
    pub options: &'o Options,
    pub graph: Graph,
    pub aliases: Aliases,
    /// By a shared output of a parallel loop, the destination operands that insert into it.
    pub parallel_inserts: Map<TensorId, List<OperandId>>,
    /// What made each operand take a copy, in the order of the decisions.
    pub obstacles: Vec<Obstacle>,
    /// By tensor, the first tensor that certainly has the very same buffer.
    pub buffers: Numbered<TensorId>,
    /// The places of the ops that would borrow a memref which changes too soon, and so copy it.
    pub snapshots: Set<Place>,
    pub warnings: Vec<Diagnostic>,
}

impl<'o> Analysis<'o> {
    /// Analyses a function, or the ops of the root that lie in none.
    pub fn new(module: &Module, context: &Context<'o>, owner: Op) -> Result<Analysis<'o>> {
        let (options, graph) = (context.options, Graph::new(module, context, owner));
        let aliases = Aliases::new(&graph);
        let (parallel_inserts, obstacles, buffers, snapshots, warnings) = Default::default();
        let mut analysis =
            Analysis { options, graph, aliases, parallel_inserts, obstacles, buffers, snapshots, warnings };
        let name = module.symbol_name(owner);
        if options.copy_before_write || options.no_analysis_func_filter.iter().any(|skipped| skipped == name) {
            analysis.copy_before_every_write();
            analysis.find_buffers();
            analysis.protect_borrowed(module, context);
            return Ok(analysis);
        }
        analysis.keep_what_must_stay(module)?;
        for place in analysis.order() {
            if options.conventions && analysis.graph.slots.contains_key(&place) {
                analysis.settle_loop(module, place);
            }
            for id in analysis.graph.nodes[place].operands.clone() {
                if analysis.graph.operands[id].choice == Choice::Open && !analysis.is_feed(id) {
                    analysis.decide(module, id);
                }
            }
        }
        analysis.find_buffers();
        if options.conventions {
            analysis.graph.check_destinations(module, context)?;
        } else {
            analysis.check_yields(module)?;
        }
        analysis.protect_borrowed(module, context);
        Ok(analysis)
    }

    fn is_feed(&self, id: OperandId) -> bool {
        matches!(self.graph.nodes[self.graph.operands[id].place].behaviour, Behaviour::Feeds)
    }

    fn copy_before_every_write(&mut self) {
        for id in self.graph.operands.ids() {
            let operand = &self.graph.operands[id];
            if operand.writes && !operand.in_place_only {
                self.graph.choose_copy(id, Reason::NotAnalysed);
            } else {
                self.keep(id);
            }
        }
    }

    fn keep_what_must_stay(&mut self, module: &Module) -> Result<()> {
        for (&result, earlier) in &self.graph.siblings {
            earlier.iter().for_each(|&sibling| self.aliases.merge(result, sibling));
        }
        let mut writes = Vec::new();
        for id in self.graph.operands.ids() {
            let operand = &self.graph.operands[id];
            if operand.in_place_only && operand.writes {
                writes.push(id);
                if operand.slice.is_some() {
                    self.parallel_inserts.entry(operand.tensor).or_default().push(id);
                    if self.graph.operands[id - 1].tensor == operand.tensor && !self.graph.keeps_order(id) {
                        self.graph.choose_copy(id - 1, Reason::Parallel);
                    }
                }
            } else if operand.in_place_only && !(self.options.conventions && self.is_feed(id)) {
                self.keep(id);
            }
        }
        for id in writes {
            let obstacle = self.obstacle(module, id).filter(|_| self.graph.operands[id].slice.is_none());
            let Some(obstacle) = obstacle else {
                self.keep(id);
                continue;
            };
            let cause = match obstacle {
                Obstacle::ReadOnly(_) => "would write to a read-only buffer",
                _ => "cannot avoid RaW conflict",
            };
            let span = self.span_at(module, self.graph.operands[id].place);
            if !self.options.conventions {
                let message = format!("not bufferizable under the given constraints: {cause}");
                return Err(DiagnosticKind::Conflict.error(span, message).with_help(DESTINATION_HELP));
            }
            self.warnings.push(diverted(span).with_help(DESTINATION_HELP));
            self.refuse(module, id, obstacle);
        }
        Ok(())
    }

    fn order(&self) -> Vec<Place> {
        let (graph, seed) = (&self.graph, self.options.analysis_fuzzer_seed);
        let has_choices = |place: &Place| !graph.nodes[*place].operands.is_empty() || graph.slots.contains_key(place);
        let mut order: Vec<Place> = graph.body.post_order.iter().copied().filter(has_choices).collect();
        match self.options.analysis_heuristic {
            // A loop comes after its body, which shows whether it writes.
            _ if self.options.conventions => order.sort_unstable_by_key(|&place| std::cmp::Reverse(place)),
            heuristic if seed != 0 || heuristic == Heuristic::Fuzzer => {
                fastrand::Rng::with_seed(seed).shuffle(&mut order)
            }
            Heuristic::TopDown => {}
            Heuristic::BottomUpFromTerminators => {
                order = self.yielded_chains(&order).into_iter().chain(order.into_iter().rev()).collect()
            }
            _ => order.reverse(),
        }
        order
    }

    /// The ops that make what each terminator yields, from the terminator upwards.
    fn yielded_chains(&self, post_order: &[Place]) -> Vec<Place> {
        let graph = &self.graph;
        let (mut found, mut seen) = (Vec::new(), Numbered::beside(&graph.tensors, false));
        for &exit in post_order {
            if !matches!(graph.nodes[exit].behaviour, Behaviour::Yields(_) | Behaviour::Feeds | Behaviour::Returns) {
                continue;
            }
            let mut pending: Vec<TensorId> =
                graph.operands[graph.nodes[exit].operands.clone()].iter().map(|operand| operand.tensor).collect();
            while let Some(id) = pending.pop() {
                let tensor = &graph.tensors[id];
                if !tensor.is_argument
                    && tensor.place > graph.body.block_at(exit).owner
                    && !std::mem::replace(&mut seen[id], true)
                {
                    found.push(tensor.place);
                    pending.extend(tensor.sources.iter().map(|source| graph.operands[source.0].tensor));
                }
            }
        }
        found
    }

    pub fn decide(&mut self, module: &Module, id: OperandId) {
        match self.obstacle(module, id) {
            Some(obstacle) => self.refuse(module, id, obstacle),
            None => self.keep(id),
        }
    }

    fn keep(&mut self, id: OperandId) {
        let races = self.races(id);
        self.graph.operands[id].choice = Choice::InPlace;
        self.aliases.keep(&self.graph, id, races);
    }

    fn span_at(&self, module: &Module, place: Place) -> Span {
        module.span(self.graph.op(place))
    }

    /// The op that defines the tensor, or whose region has it as an argument.
    pub fn definer(&self, id: TensorId) -> Place {
        let tensor = &self.graph.tensors[id];
        if tensor.is_argument { self.graph.body.blocks[tensor.block].owner } else { tensor.place }
    }

    fn refuse(&mut self, module: &Module, id: OperandId, obstacle: Obstacle) {
        let (graph, span) = (&self.graph, |place| self.span_at(module, place));
        let reason = match obstacle {
            Obstacle::Race => Reason::Parallel,
            Obstacle::ReadOnly(source) => Reason::ReadOnly { definition: span(self.definer(source)) },
            Obstacle::Overwrites { write, claim } => {
                let read = &graph.operands[claim.operand];
                let definition = span(self.definer(claim.definition.unwrap_or(read.tensor)));
                Reason::Conflict { definition, write: span(graph.operands[write].place), read: span(read.place) }
            }
        };
        self.graph.choose_copy(id, reason);
        self.obstacles.push(obstacle);
    }

    /// The tensor whose very buffer the operand has, unless it takes a copy.
    pub fn buffer_of(&self, id: OperandId) -> Option<TensorId> {
        let operand = &self.graph.operands[id];
        (operand.choice == Choice::InPlace).then(|| self.buffers[operand.tensor])
    }

    /// Whether the operand certainly has the very buffer of `tensor`.
    pub fn has_buffer(&self, id: OperandId, tensor: TensorId) -> bool {
        self.buffer_of(id).is_some_and(|buffer| buffer == tensor || buffer == ANY_BUFFER)
    }

    pub fn find_buffers(&mut self) {
        self.buffers = self.graph.tensors.ids().collect();
        self.graph.unsettled.iter().for_each(|&result| self.buffers[result] = ANY_BUFFER);
        // A reshape may turn out to be a copy, which only mlir-opt's notion of equivalence ignores.
        let is_exact = |link| {
            link == Link::Is(Relation::Same) || link == Link::Is(Relation::Reshaped) && !self.options.conventions
        };
        for &place in &self.graph.body.post_order {
            for id in self.graph.nodes[place].results.clone() {
                let sources = self.graph.tensors[id].sources.iter();
                let mut buffers = sources.map(|&(source, link)| self.buffer_of(source).filter(|_| is_exact(link)));
                let first = buffers.next().flatten();
                if let Some(shared) = first.and_then(|first| buffers.try_fold(first, |a, b| agree(a, b?))) {
                    self.buffers[id] = shared;
                }
            }
            let slots = self.graph.slots.get(&place).map_or(&[][..], |slots| slots);
            for slot in slots {
                let init = self.graph.lane(slots, slot, |feed, argument| self.has_buffer(feed, argument));
                if let (Some(result), Some(buffer)) = (slot.result, init.and_then(|init| self.buffer_of(init))) {
                    self.buffers[result] = buffer;
                }
            }
        }
    }

    /// Whether the op at `place` inserts a slice into the very memory that holds it already.
    pub fn is_idle_insertion(&self, module: &Module, place: Place) -> bool {
        let (graph, source) = (&self.graph, self.graph.nodes[place].operands.start);
        let is_insertion = matches!(graph.nodes[place].behaviour, Behaviour::Computes(form) if form.inserts_slice);
        if !is_insertion || !self.options.conventions {
            return false;
        }
        let (Some(part), Some(whole)) = (self.buffer_of(source), self.buffer_of(source + 1)) else { return false };
        let is_static = module.element_count(graph.tensors[graph.operands[source + 1].tensor].ty).is_some();
        let is_that_slice = |cut: OperandId| {
            self.buffer_of(cut) == Some(whole) && graph.operands[cut].slice == graph.operands[source + 1].slice
        };
        let is_itself = part == whole && is_static && graph.keeps_order(source + 1);
        part != ANY_BUFFER && (is_itself || graph.slicing(part).is_some_and(is_that_slice))
    }
}

/// The buffer that both are.
pub(super) fn agree(a: TensorId, b: TensorId) -> Option<TensorId> {
    (a == b || a.max(b) == ANY_BUFFER).then_some(a.min(b))
}
