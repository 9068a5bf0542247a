//! The memref type of every tensor, found before any op changes, since a loop's argument must suit
//! what its body yields.

use super::analysis::Analysis;
use super::body::Place;
use super::context::Context;
use super::graph::{Choice, Graph, Link, OperandId, Storage, TensorId};
use super::numbered::Numbered;
use crate::diagnostic::{DiagnosticKind, Result};
use crate::dialect::Role;
use crate::dialect::form::{Form, Relation};
use crate::dialect::tensors::Behaviour;
use crate::ir::{Def, Layout, Module, Op, Set, Type};

/// After so many rounds, arguments that still change get the fully dynamic layout.
const PRECISE_ROUNDS: usize = 6;
/// Only values that are defined in terms of each other, as a graph region allows, take this long.
const MOST_ROUNDS: usize = 64;

struct Planner<'a> {
    module: &'a mut Module,
    context: &'a Context<'a>,
    graph: &'a Graph,
    snapshots: &'a Set<Place>,
    types: Numbered<Option<Type>>,
    round: usize,
    is_settled: bool,
}

/// By tensor.
pub(super) fn buffer_types(module: &mut Module, context: &Context, analysis: &Analysis) -> Result<Numbered<Type>> {
    let (graph, snapshots) = (&analysis.graph, &analysis.snapshots);
    let types = Numbered::beside(&graph.tensors, None);
    let mut planner = Planner { module, context, graph, snapshots, types, round: 0, is_settled: false };
    for (id, tensor) in graph.tensors.numbered() {
        if tensor.is_opaque {
            let user = graph.op(if tensor.is_argument { graph.body.blocks[tensor.block].owner } else { tensor.place });
            planner.types[id] = Some(context.unknown_type(planner.module, tensor.ty, user)?);
        } else if let (Storage::Parameter { .. }, Def::Argument(_, index)) =
            (tensor.storage, planner.module.def(tensor.value))
        {
            planner.types[id] = Some(planner.module.signature(graph.op(0)).0[index as usize]);
        }
    }
    while !std::mem::replace(&mut planner.is_settled, true) {
        if planner.round == MOST_ROUNDS {
            return Err(DiagnosticKind::InvalidOp
                .error(planner.module.span(graph.op(0)), "tensors here are defined by each other"));
        }
        graph.nodes.ids().skip(1).try_for_each(|place| planner.visit(place))?;
        planner.round += 1;
    }
    Ok(graph.tensors.ids().map(|id| planner.type_of(id)).collect())
}

/// Whether a copy for the operand is made of the op's result: a slice, a cast, a ranked tensor in
/// place of an unranked one, or what a call may have cut out of the operand.
pub(super) fn copies_result(module: &Module, graph: &Graph, id: OperandId) -> bool {
    let operand = &graph.operands[id];
    let is_ranked = |tensor: TensorId| module.shape(graph.tensors[tensor].ty).is_some();
    let size = |tensor: TensorId| module.element_count(graph.tensors[tensor].ty);
    let (Choice::Copy, false, &[(result, link)]) = (operand.choice, operand.writes, &operand.targets[..]) else {
        return false;
    };
    match graph.nodes[operand.place].behaviour {
        Behaviour::Computes(_) => {
            let is_cast =
                link == Link::Is(Relation::Same) && graph.tensors[result].ty != graph.tensors[operand.tensor].ty;
            link == Link::Is(Relation::Slice) || is_ranked(result) && (is_cast || !is_ranked(operand.tensor))
        }
        Behaviour::Calls => {
            link == Link::Is(Relation::Maybe)
                && operand.holds.is_none()
                && is_ranked(result)
                && graph.tensors[result].sources.len() == 1
                && size(result).zip(size(operand.tensor)).is_none_or(|(part, whole)| part < whole)
        }
        _ => false,
    }
}

/// The type of `result` in a buffer of type `source`, and whether that must be copied to the identity layout first.
pub(super) fn result_type(
    module: &mut Module,
    form: &Form,
    op: Op,
    result: crate::ir::Value,
    source: Type,
) -> (Type, bool) {
    let Def::Result(_, index) = module.def(result) else { return (source, false) };
    if let Some(ty) = (form.result_type)(module, op, index as usize, source) {
        return (ty, false);
    }
    let plain = module.with_layout(source, Layout::Identity);
    ((form.result_type)(module, op, index as usize, plain).expect("every op accepts the identity layout"), true)
}

impl Planner<'_> {
    /// A tensor that nothing has reached yet, as in a block that is never entered, can be anything.
    fn type_of(&mut self, id: TensorId) -> Type {
        *self.types[id].get_or_insert_with(|| {
            let plain = self.module.plain_buffer_type(self.graph.tensors[id].ty, None);
            self.module.with_dynamic_layout(plain)
        })
    }

    fn operand_type(&mut self, id: OperandId) -> Type {
        let (operand, ty) = (&self.graph.operands[id], self.type_of(self.graph.operands[id].tensor));
        let is_copied = operand.choice == Choice::Copy || operand.needs_dense && !self.module.is_dense(ty);
        if is_copied { self.module.with_layout(ty, Layout::Identity) } else { ty }
    }

    fn set(&mut self, id: TensorId, ty: Type) {
        // In the first round, a type is there already only if a use came before the definition.
        self.is_settled &= self.types[id].replace(ty).is_none_or(|known| known == ty || self.round > 0);
    }

    /// Makes the type of a join wide enough for `ty`.
    fn widen(&mut self, id: TensorId, ty: Type) {
        let known = self.types[id].unwrap_or(ty);
        let is_argument = self.graph.tensors[id].is_argument;
        let is_precise = self.round < PRECISE_ROUNDS;
        let joined = self
            .module
            .join_types(known, ty)
            .filter(|_| is_precise && (known == ty || self.context.options.conventions));
        let joined = joined.unwrap_or_else(|| self.module.with_dynamic_layout(known));
        self.is_settled &= joined == known || !is_argument;
        self.types[id] = Some(joined);
    }

    fn visit(&mut self, place: Place) -> Result<()> {
        let (graph, op) = (self.graph, self.graph.op(place));
        let node = &graph.nodes[place];
        match node.behaviour {
            Behaviour::Computes(form) | Behaviour::Shares(form) => {
                for id in node.results.clone() {
                    let ty = self.computed_type(form, op, id)?;
                    self.set(id, ty);
                }
                if let (Behaviour::Shares(_), Some(body)) = (node.behaviour, self.module.entry_block(op, 0)) {
                    for (argument, result) in self.module.args(body).iter().rev().zip(node.results.clone().rev()) {
                        self.types[graph.ids[argument]] = self.types[result];
                    }
                }
            }
            Behaviour::Chooses | Behaviour::Yields(_) | Behaviour::Carries | Behaviour::Feeds => {
                for id in node.operands.clone() {
                    let ty = self.operand_type(id);
                    for join in self.module.tensor_targets(graph.operands[id].at) {
                        self.widen(graph.ids[&join], ty);
                    }
                }
            }
            Behaviour::Calls | Behaviour::CallsIndirectly => {
                for id in node.results.clone() {
                    if let Def::Result(_, index) = self.module.def(graph.tensors[id].value) {
                        let returned = self.context.callee_signature(self.module, op).1[index as usize];
                        let ty = self.module.with_shape_of(returned, graph.tensors[id].ty);
                        let ty = self.as_copied(id, ty);
                        self.set(id, ty);
                    }
                }
            }
            Behaviour::Unknown | Behaviour::Encloses | Behaviour::Returns => {}
        }
        Ok(())
    }

    /// The type that the users of a result of type `ty` see.
    fn as_copied(&mut self, id: TensorId, ty: Type) -> Type {
        let source = self.graph.tensors[id].sources.first();
        let is_copied = source.is_some_and(|source| copies_result(self.module, self.graph, source.0));
        if is_copied { self.module.with_layout(ty, Layout::Identity) } else { ty }
    }

    fn computed_type(&mut self, form: &Form, op: Op, id: TensorId) -> Result<Type> {
        let (graph, tensor) = (self.graph, &self.graph.tensors[id]);
        if let Some(&(source, _)) = tensor.sources.first() {
            let ty = self.operand_type(source);
            let (ty, _) = result_type(self.module, form, op, tensor.value, ty);
            return Ok(self.as_copied(id, ty));
        }
        if let Some(&borrowed) = self.module.operands(op).first().filter(|&&value| self.module.is_memref(value))
            && self.module.role(op) == Role::ToTensor
        {
            let ty = self.module.type_of(borrowed);
            let is_copied = self.snapshots.contains(&tensor.place);
            return Ok(if is_copied { self.module.with_layout(ty, Layout::Identity) } else { ty });
        }
        let space = match (self.module.attr(op, "memory_space"), graph.nodes[tensor.place].operands.clone().next()) {
            (Some(space), _) => Some(space).filter(|&space| self.module.as_int(space) != Some(0)),
            (None, Some(first)) => {
                let ty = self.operand_type(first);
                self.module.memref(ty).and_then(|memref| memref.space)
            }
            (None, None) => self.context.default_space(self.module, tensor.ty, op)?,
        };
        Ok(self.module.plain_buffer_type(tensor.ty, space))
    }
}
