//! Turns the ops of one analysed function into ops on buffers, in place.

use super::analysis::Analysis;
use super::body::Place;
use super::context::Context;
use super::destinations::{diverted, undeliverable};
use super::graph::{Choice, Graph, Link, OperandId};
use super::numbered::Numbered;
use super::outcome::{InsertedCopy, Outcome, Reason};
use super::plan;
use crate::diagnostic::{Result, Span};
use crate::dialect::form::{Form, Relation};
use crate::dialect::lowering::Lowering;
use crate::dialect::tensors::Behaviour;
use crate::dialect::{Role, View};
use crate::ir::{AttrKind, Def, Op, Set, Type, Use, Value};

struct Rewriter<'a, 'm> {
    to: &'a mut Lowering<'m>,
    context: &'a Context<'a>,
    graph: &'a Graph,
    copies: &'a mut Vec<InsertedCopy>,
    /// The ops between tensors and buffers that stay, because an unknown op is on their other side.
    bridges: Set<Op>,
    /// The casts that give the results of calls the shapes of their tensors.
    adapters: Set<Value>,
    /// Where a layout has forced a copy of a parameter that a value is to be materialized in.
    missed_destination: Option<Span>,
}

pub(super) fn rewrite(to: &mut Lowering, context: &Context, analysis: &Analysis, outcome: &mut Outcome) -> Result<()> {
    let graph = &analysis.graph;
    if graph.tensors.is_empty() {
        return Ok(());
    }
    let types = plan::buffer_types(to.module, context, analysis)?;
    let idle: Numbered<bool> = graph.nodes.ids().map(|place| analysis.is_idle_insertion(to.module, place)).collect();
    let (bridges, adapters, missed_destination) = Default::default();
    let mut rewriter =
        Rewriter { to, context, graph, copies: &mut outcome.copies, bridges, adapters, missed_destination };
    rewriter.retype(&types, &analysis.snapshots);
    for (place, &is_idle) in idle.numbered().skip(1) {
        let (op, node) = (graph.op(place), &graph.nodes[place]);
        if is_idle && !rewriter.to.has_moved_buffer {
            rewriter.to.replace(op, rewriter.to.module.operand(op, 1));
        } else if analysis.snapshots.contains(&place) {
            let snapshot = rewriter.to.duplicate(op, rewriter.to.module.operand(op, 0), true);
            rewriter.to.replace(op, snapshot);
            rewriter.record(Reason::Borrowed);
        } else if !(node.operands.is_empty() && node.results.is_empty()
            || rewriter.bridges.contains(&op)
            || rewriter.to.module.is_erased(op))
        {
            rewriter.rewrite_op(place);
        }
    }
    if let Some(span) = rewriter.missed_destination {
        let help = "this op copies a buffer that may have gaps; give the value the destination's shape instead";
        if context.has_plain_convention(graph.op(0)) {
            return Err(undeliverable(span).with_help(help));
        }
        outcome.warnings.push(diverted(span).with_help(help));
    }
    for blank in std::mem::take(&mut to.blanks) {
        if !to.module.is_erased(blank) && to.module.uses(to.module.result(blank, 0)).is_empty() {
            to.module.erase(blank);
        }
    }
    Ok(())
}

impl Rewriter<'_, '_> {
    /// Gives each tensor its buffer type. The known users of a tensor that stays get a `to_buffer`.
    fn retype(&mut self, types: &Numbered<Type>, snapshots: &Set<Place>) {
        let (graph, module) = (self.graph, &mut *self.to.module);
        let mut needs_buffer = Numbered::beside(types, false);
        let mut known_uses = Vec::new();
        for operand in graph.operands.iter() {
            let (op, tensor) = (operand.at.op, &graph.tensors[operand.tensor]);
            if tensor.is_opaque && module.role(op) == Role::ToBuffer && operand.choice != Choice::Copy {
                self.bridges.insert(op);
            } else if !matches!(graph.nodes[operand.place].behaviour, Behaviour::Unknown) {
                needs_buffer[operand.tensor] = true;
                known_uses.extend(tensor.is_opaque.then_some(operand));
            }
        }
        let mut buffers: Numbered<Value> = graph.tensors.iter().map(|tensor| tensor.value).collect();
        for (id, tensor) in graph.tensors.numbered() {
            let may_stay = !needs_buffer[id] && !snapshots.contains(&tensor.place);
            let bridge = module.defining_op(tensor.value).filter(|&op| may_stay && module.role(op) == Role::ToTensor);
            if let Some(bridge) = bridge.filter(|_| !module.uses(tensor.value).is_empty()) {
                self.bridges.insert(bridge);
            } else if !tensor.is_opaque {
                module.set_type(tensor.value, types[id]);
            } else if needs_buffer[id] {
                let bridge = module.at(module.point_after_def(tensor.value)).op(
                    "bufferization.to_buffer",
                    &[tensor.value],
                    &[types[id]],
                );
                if self.context.options.conventions && module.version > crate::ir::MlirVersion::V15 {
                    module.set_attr_kind(bridge, "read_only", AttrKind::Unit);
                }
                buffers[id] = module.result(bridge, 0);
            }
        }
        known_uses.into_iter().for_each(|operand| module.set_operand(operand.at, buffers[operand.tensor]));
    }

    fn record(&mut self, reason: Reason) {
        self.copies.extend(self.to.copies.drain(..).map(|op| InsertedCopy { op, reason }));
    }

    fn rewrite_op(&mut self, place: Place) {
        let (graph, op) = (self.graph, self.graph.op(place));
        let operands = graph.nodes[place].operands.clone();
        match graph.nodes[place].behaviour {
            Behaviour::Unknown => operands.for_each(|id| self.hand_over_tensor(id)),
            Behaviour::Computes(form) | Behaviour::Shares(form) => self.rewrite_computation(place, form),
            behaviour => {
                for id in operands {
                    if plan::copies_result(self.to.module, graph, id) {
                        self.copy_call_result(id);
                    } else {
                        self.copy_if_chosen(id);
                    }
                    let (at, module) = (graph.operands[id].at, &*self.to.module);
                    let wanted = match behaviour {
                        Behaviour::Calls => self.context.callee_signature(module, op).0[at.index()],
                        Behaviour::CallsIndirectly => self.context.callee_signature(module, op).0[at.index() - 1],
                        Behaviour::Returns => module.signature(graph.op(0)).1[at.index()],
                        _ => module.type_of(module.tensor_targets(at).first().copied().unwrap_or(module.used(at))),
                    };
                    let buffer = self.to.convert(op, module.used(at), wanted);
                    let is_passed_on = !graph.operands[id].targets.is_empty() || matches!(behaviour, Behaviour::Feeds);
                    self.to.has_moved_buffer |= is_passed_on && !self.to.copies.is_empty();
                    self.skip_adapter(buffer);
                    self.to.module.set_operand(at, buffer);
                    let is_public = matches!(behaviour, Behaviour::Returns) && self.context.options.conventions;
                    self.record(if is_public { Reason::PublicResult } else { Reason::Layout });
                }
                match behaviour {
                    Behaviour::Yields(lower) => lower(self.to, op),
                    Behaviour::Calls => self.adapt_results(op),
                    _ => {}
                }
            }
        }
    }

    /// A result type that was inferred may have another shape than the tensor had.
    fn adapt_results(&mut self, call: Op) {
        for index in 0..self.to.module.results(call).len() {
            let returned = self.context.callee_signature(self.to.module, call).1[index];
            if let Some(cast) = self.to.module.retype_behind_cast(self.to.module.result(call, index), returned) {
                self.adapters.insert(self.to.module.result(cast, 0));
                self.to.blanks.push(cast);
            }
        }
    }

    /// Makes a cast of an adapted result start from the result, whose type the caller may then infer too.
    fn skip_adapter(&mut self, buffer: Value) {
        let module = &mut *self.to.module;
        if let Some(cast) = module.defining_op(buffer).filter(|&op| module.role(op) == Role::View(View::Cast))
            && self.adapters.contains(&module.operand(cast, 0))
            && let Some(result) = module.viewed(module.operand(cast, 0))
            && module.can_cast(module.type_of(result), module.type_of(buffer))
        {
            module.set_operand(Use::new(cast, 0), result);
        }
    }

    fn hand_over_tensor(&mut self, id: OperandId) {
        let operand = &self.graph.operands[id];
        let buffer = self.to.module.used(operand.at);
        if self.to.module.is_memref(buffer) {
            let ty = self.graph.tensors[operand.tensor].ty;
            let tensor = self.to.before(operand.at.op).value("bufferization.to_tensor", &[buffer], ty);
            self.to.module.set_operand(operand.at, tensor);
        }
    }

    fn copy_if_chosen(&mut self, id: OperandId) {
        let operand = &self.graph.operands[id];
        if operand.choice == Choice::Copy {
            let copy = self.to.duplicate(operand.at.op, self.to.module.used(operand.at), self.graph.needs_contents(id));
            self.to.module.set_operand(operand.at, copy);
            self.record(self.graph.reasons[&id]);
        }
    }

    fn rewrite_computation(&mut self, place: Place, form: &Form) {
        let (graph, op) = (self.graph, self.graph.op(place));
        for id in graph.nodes[place].operands.clone() {
            let (operand, copies_result) = (&graph.operands[id], plan::copies_result(self.to.module, graph, id));
            if !copies_result {
                self.copy_if_chosen(id);
            }
            let source = self.to.module.used(operand.at);
            if operand.needs_dense && !self.to.module.is_dense(self.to.module.type_of(source)) {
                self.compact(id);
            }
            let Some(&(result, link)) = operand.targets.first() else { continue };
            let (source, result) = (self.to.module.used(operand.at), graph.tensors[result].value);
            let source_type = self.to.module.type_of(source);
            let (ty, needs_identity) = plan::result_type(self.to.module, form, op, result, source_type);
            if needs_identity {
                self.to.has_moved_buffer |= link != Link::Is(Relation::Reshaped);
                self.compact(id);
            }
            if copies_result {
                return self.copy_result(id, ty, form.lower);
            }
        }
        (form.lower)(self.to, op);
        self.record(Reason::Inherent);
    }

    /// Gives the operand a copy of the identity layout.
    fn compact(&mut self, id: OperandId) {
        let at = self.graph.operands[id].at;
        if self.graph.delivers(self.context, &self.graph.operands[id]) {
            self.missed_destination.get_or_insert(self.to.module.span(at.op));
        }
        let copy = self.to.duplicate(at.op, self.to.module.used(at), self.graph.needs_contents(id));
        self.to.module.set_operand(at, copy);
        self.record(Reason::Layout);
    }

    fn copy_call_result(&mut self, id: OperandId) {
        let (operand, module) = (&self.graph.operands[id], &mut *self.to.module);
        let result = &self.graph.tensors[operand.targets[0].0];
        let Def::Result(call, index) = module.def(result.value) else { return };
        let ty = module.with_shape_of(self.context.callee_signature(module, call).1[index as usize], result.ty);
        self.copy_result(id, ty, |_, _| {});
    }

    /// Lowers the op whose result, of type `ty`, lies in the operand, and gives its users a copy of that.
    fn copy_result(&mut self, id: OperandId, ty: Type, lower: fn(&mut Lowering, Op)) {
        let (graph, operand) = (self.graph, &self.graph.operands[id]);
        let (op, result) = (operand.at.op, operand.targets[0].0);
        let (view, next) = (graph.tensors[result].value, self.to.module.next_op(op).unwrap_or(op));
        let users = self.to.module.uses(view).to_vec();
        let is_call = matches!(graph.nodes[operand.place].behaviour, Behaviour::Calls);
        let needs_contents = if is_call { graph.facts[result].is_read } else { graph.needs_contents(id) };
        self.to.module.set_type(view, ty);
        lower(self.to, op);
        let copy = self.to.duplicate(next, view, needs_contents);
        users.into_iter().for_each(|at| self.to.module.set_operand(at, copy));
        if operand.choice == Choice::Copy {
            self.record(self.graph.reasons[&id]);
        }
    }
}
