//! Passes the weights from the exported functions down to those that use them.

use crate::analysis::call_graph::CallGraph;
use crate::dialect::Role;
use crate::dialect::function::{Side, WEIGHTS};
use crate::edit::SignatureEdit;

use crate::ir::{AttrKind, Map, Module, Op, OrderedSet, RegionKind, Set, Type, Value};

/// Where a new parameter can be made to reach.
pub(super) struct Reach<'a> {
    graph: &'a CallGraph,
    /// The functions that some caller could not pass it to.
    closed: Set<Op>,
}

impl<'a> Reach<'a> {
    pub fn new(module: &Module, graph: &'a CallGraph) -> Reach<'a> {
        let is_closed = |&function: &Op| {
            graph.is_named_elsewhere(function)
                || module.is_verbatim(function)
                || module.block_of(function) != module.top_block()
                || graph.call_sites(function).iter().any(|&call| home(module, call).is_none())
        };
        let mut pending: Vec<Op> = graph.functions().iter().copied().filter(is_closed).collect();
        let mut closed: Set<Op> = Set::default();
        while let Some(function) = pending.pop() {
            if closed.insert(function) {
                pending.extend(graph.calls_in(function).iter().filter_map(|&call| graph.callee(call)));
            }
        }
        Reach { graph, closed }
    }

    /// The function whose new parameter the op could use.
    pub fn provider(&self, module: &Module, op: Op) -> Option<Op> {
        home(module, op).filter(|function| !self.closed.contains(function))
    }

    /// Gives a last parameter to the `users`, and to all that call them. Returns it by function.
    pub fn pass(&self, module: &mut Module, mut users: OrderedSet<Op>, ty: Type) -> Map<Op, Value> {
        let (graph, mut params) = (self.graph, Map::default());
        while let Some(&function) = users.get_index(params.len()) {
            users.extend(graph.call_sites(function).iter().filter_map(|&call| graph.caller(call)));
            let mut edit = SignatureEdit::new(module, function, graph.call_sites(function));
            let position: usize = edit.add(module, Side::Params, ty);
            edit.set_attr(module, (Side::Params, position), WEIGHTS, Some(AttrKind::Unit));
            module.name_value(module.params(function)[position], "weights");
            params.insert(function, (module.params(function)[position], edit));
        }
        for &call in users.iter().flat_map(|&function| graph.call_sites(function)) {
            graph.caller(call).into_iter().for_each(|caller| module.push_operand(call, params[&caller].0));
        }
        let finish = |(function, (param, edit)): (Op, (Value, SignatureEdit))| {
            edit.finish(module);
            (function, param)
        };
        params.into_iter().map(finish).collect()
    }
}

/// The function around the op, unless a region between them may be isolated from it, or run on another device.
fn home(module: &Module, op: Op) -> Option<Op> {
    let is_wall = |&outer: &Op| module.region_kind(outer) == RegionKind::Unknown;
    module.ancestors(op).find(is_wall).filter(|&outer| module.role(outer) == Role::Function)
}
