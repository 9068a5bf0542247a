//! `eliminate-empty-tensors`: what starts empty and ends up inserted somewhere starts there instead.

use super::body::Place;
use super::context::Context;
use super::graph::{Graph, Link, OperandId, TensorId};
use super::numbered::Numbered;
use super::options::Options;
use super::prepare::is_empty;
use crate::diagnostic::Result;
use crate::dialect::form::Relation;
use crate::dialect::tensors::Behaviour;
use crate::ir::{Def, Map, Module, Op, Value};

/// Builds each tensor that starts empty and ends up inserted somewhere in that place instead.
pub(crate) fn eliminate_empty_tensors(module: &mut Module) -> Result<()> {
    let options = Options::for_pass(module.version);
    let context = Context::new(module, &options, false, &mut Vec::new());
    for &function in context.calls.functions().iter().filter(|function| !context.untouched.contains(function)) {
        let graph = Graph::new(module, &context, function);
        let places: Map<Op, Place> = graph.body.places();
        let (mut seen, mut replaced) = (Numbered::beside(&graph.operands, false), Vec::new());
        for &place in &graph.body.post_order {
            let insertion = graph.op(place);
            let is_known = matches!(graph.nodes[place].behaviour, Behaviour::Computes(_));
            if !is_known || !module.offers_destination(insertion) {
                continue;
            }
            for start in starts(module, &graph, graph.nodes[place].operands.start, &mut seen) {
                let (start, needed) = (&graph.operands[start], &module.operands(insertion)[1..]);
                let (empty, user) = (&graph.tensors[start.tensor], places[&module.preparation_point(start.at.op)]);
                let suits = |&at: &Place| needed.iter().all(|&value| is_ready(module, &graph, &places, value, at));
                let Some(at) = [empty.place, user].into_iter().find(suits).filter(|_| user < place) else { continue };
                if let Some(destination) = module.before(graph.op(at)).destination_of(insertion, empty.ty) {
                    module.set_operand(start.at, destination);
                    replaced.push(graph.op(empty.place));
                }
            }
        }
        for empty in replaced {
            if !module.is_erased(empty) && module.uses(module.result(empty, 0)).is_empty() {
                module.erase(empty);
            }
        }
    }
    Ok(())
}

/// The uses of empty tensors whose buffer becomes that of `source`.
fn starts(module: &Module, graph: &Graph, source: OperandId, seen: &mut Numbered<bool>) -> Vec<OperandId> {
    let (mut found, mut pending) = (Vec::new(), vec![source]);
    while let Some(id) = pending.pop() {
        let tensor = &graph.tensors[graph.operands[id].tensor];
        if std::mem::replace(&mut seen[id], true) || tensor.is_argument {
            continue;
        }
        if tensor.is_undefined
            && is_empty(module, graph.op(tensor.place))
            && !module.asks_for_buffer(graph.op(tensor.place))
        {
            found.push(id);
        }
        let is_whole = |link: Link| match link {
            Link::Carried => graph.stays_in_lane(tensor.place, graph.operands[id].tensor),
            link => link == Link::Is(Relation::Same),
        };
        pending.extend(tensor.sources.iter().filter(|source| is_whole(source.1)).map(|source| source.0));
    }
    found
}

/// Whether `value`, which a later op uses, can be used at `place` too.
pub(super) fn is_ready(module: &Module, graph: &Graph, places: &Map<Op, Place>, value: Value, place: Place) -> bool {
    let owner = places.get(&module.block_owner(module.defining_block(value)));
    let is_earlier = match module.def(value) {
        Def::Result(op, _) => places.get(&op).is_some_and(|&made| graph.body.sites[made].end < place),
        Def::Argument(block, _) => {
            module.ancestor_in(block, graph.op(place)).is_some() || module.params(graph.op(0)).contains(&value)
        }
    };
    is_earlier && owner.is_some_and(|&owner| graph.body.contains(owner, place))
}

impl Graph {
    /// Whether the loop at `place` yields nothing but updates of the argument for `result`.
    pub(super) fn stays_in_lane(&self, place: Place, result: TensorId) -> bool {
        let slots = &self.slots[&place];
        let is_update = |feed: OperandId, argument| self.facts[self.operands[feed].tensor].anchor == argument;
        slots.iter().any(|slot| slot.result == Some(result) && self.lane(slots, slot, is_update).is_some())
    }
}
