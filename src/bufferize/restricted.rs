//! A tensor that starts empty and ends up in a `restrict` memref is built there.
//!
//! `restrict` only says that no other tensor lies in that memory. That no memref op looks there meanwhile, and that
//! nothing writes there afterwards by way of a tensor, is checked here.

use super::body::Place;
use super::borrowed::{Memory, memory_of};
use super::context::Context;
use super::empty::is_ready;
use super::graph::{Graph, Link, OperandId};
use super::prepare::{effect, is_empty};
use crate::dialect::Role;
use crate::dialect::form::Relation;
use crate::dialect::tensors::Behaviour;
use crate::ir::{Map, Module, Op, Use, Value};

pub(super) fn build_in_destinations(module: &mut Module, context: &Context, function: Op) {
    if !context.options.conventions || function == module.root() || module.source_map.memref_elements.is_empty() {
        return;
    }
    let ops: Vec<Op> = module.nested_ops(function);
    let crossings = || ops.iter().filter_map(|&op| Some((op, crossed(module, op)?)));
    let is_promised = |(op, _): (Op, Value)| module.role(op) != Role::ToTensor || module.is_restricted(op);
    let is_destination = |&(op, _): &(Op, Value)| module.role(op) != Role::ToTensor && module.is_restricted(op);
    if !crossings().any(|crossing| is_destination(&crossing)) || !crossings().all(is_promised) {
        return;
    }
    let mut claims: Map<Memory, usize> = Map::default();
    crossings().for_each(|(_, buffer)| *claims.entry(memory_of(module, context, buffer)).or_default() += 1);
    let is_alone = |buffer: Value| claims[&memory_of(module, context, buffer)] == 1;
    let graph = Graph::new(module, context, function);
    let places: Map<Op, Place> = graph.body.places();
    let hazards: Vec<Place> = graph.body.sites.ids().filter(|&place| may_see_memory(module, graph.op(place))).collect();
    let start = |(op, buffer): (Op, Value)| {
        let place: Place = *places.get(&op)?;
        let start = &graph.operands[empty_start(module, &graph, &places, place).filter(|_| is_alone(buffer))?];
        let is_quiet = hazards.get(hazards.partition_point(|&it| it < start.place)).is_none_or(|&it| it > place);
        (is_quiet && start.place < place && is_ready(module, &graph, &places, buffer, start.place))
            .then_some((op, start.at))
    };
    let starts: Vec<(Op, Use)> = crossings().filter(is_destination).filter_map(start).collect();
    for (materialization, at) in starts {
        let ty = module.type_of(module.used(at));
        if let Some(destination) = module.before(at.op).destination_of(materialization, ty) {
            module.set_operand(at, destination);
        }
    }
}

/// The memref that the op takes a tensor from, or puts one in.
fn crossed(module: &Module, op: Op) -> Option<Value> {
    let is_crossing = module.role(op) == Role::ToTensor
        || module.operands(op).len() == 2 && module.is_tensor(module.operand(op, 0)) && module.offers_destination(op);
    module.operands(op).last().copied().filter(|&buffer| is_crossing && module.is_memref(buffer))
}

/// Whether the op may read or write memory without the promise that this is no `restrict` destination's.
fn may_see_memory(module: &Module, op: Op) -> bool {
    let touches =
        |index: usize| module.is_memref(module.operand(op, index)) && module.access(Use::new(op, index)).touches();
    matches!(module.role(op), Role::Unknown | Role::Described | Role::Call | Role::ToBuffer)
        || !module.is_restricted(op) && (0..module.operands(op).len()).any(touches)
}

/// The use of an empty tensor that ops of one block update, one after another, into the source of the op at `place`.
/// Their results are otherwise only read, and before that op.
fn empty_start(module: &Module, graph: &Graph, places: &Map<Op, Place>, place: Place) -> Option<OperandId> {
    let (mut id, block) = (graph.nodes[place].operands.clone().next()?, module.block_of(graph.op(place)));
    loop {
        let (operand, tensor) = (&graph.operands[id], &graph.tensors[graph.operands[id].tensor]);
        let maker: Op = module.defining_op(tensor.value).filter(|_| module.block_of(operand.at.op) == block)?;
        if is_empty(module, maker) && !module.asks_for_buffer(maker) {
            return Some(id);
        }
        let is_read = |&at: &Use| {
            places.get(&at.op).is_some_and(|&read| read < place)
                && effect(module, at).is_some_and(|it| !it.writes && !it.lends && it.results.is_empty())
        };
        let &[(source, link)] = &tensor.sources[..] else { return None };
        let is_update = match graph.nodes[tensor.place].behaviour {
            Behaviour::Computes(_) => link == Link::Is(Relation::Same) && graph.operands[source].writes,
            _ if graph.nodes[tensor.place].results.len() > 1 => false,
            Behaviour::Carries => graph.stays_in_lane(tensor.place, operand.tensor),
            behaviour => matches!(behaviour, Behaviour::Shares(_)),
        };
        if !is_update || !module.uses(tensor.value).iter().filter(|&&at| at != operand.at).all(is_read) {
            return None;
        }
        id = source;
    }
}
