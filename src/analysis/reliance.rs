//! Which parameters and results are trusted to have a layout that their types do not state.
//!
//! A callee may cast a parameter of dynamic layout to the identity because all its callers pass
//! that. Its type then allows a strided operand, and the program does not.

use super::call_graph::CallGraph;
use super::refinement::is_identity;
use crate::dialect::flow::Incoming;
use crate::dialect::{Role, View};
use crate::ir::{DYNAMIC, Def, Module, Name, Op, Set, Use, Value};

/// Positions in signatures, by the function's name so that new calls are covered too.
#[derive(Clone, Debug, Default)]
pub(crate) struct Reliance {
    params: Set<(Name, usize)>,
    results: Set<(Name, usize)>,
    /// The same results, by function, since nested modules may repeat a name.
    visited: Set<(Op, usize)>,
}

impl Reliance {
    /// It stays valid until a signature changes.
    pub fn new(module: &Module, graph: &CallGraph) -> Reliance {
        let ops = module.ops_with_buffers(module.root());
        let incoming = Incoming::among(module, &ops);
        let is_loose = |value: Value| module.is_memref(value) && !is_identity(module, module.type_of(value));
        let operands = ops.iter().flat_map(|&op| (0..module.operands(op).len()).map(move |index| Use::new(op, index)));
        let trusting = operands.filter(|&at| is_loose(module.used(at)) && trusts_layout(module, at));
        let mut pending: Vec<Value> = trusting.map(|at| module.used(at)).collect();
        let (mut reliance, mut seen) = (Reliance::default(), Set::default());
        while let Some(value) = pending.pop() {
            if !is_loose(value) || !seen.insert(value) {
                continue;
            }
            pending.extend(module.viewed(value));
            pending.extend(module.flow_sources(value, &incoming).into_iter().flatten().map(|at| module.used(at)));
            match module.def(value) {
                Def::Result(op, index) => {
                    if let Some(callee) = graph.callee(op) {
                        reliance.add_result(module, graph, callee, index as usize, &mut pending);
                    }
                }
                Def::Argument(block, index) => {
                    let owner = module.block_owner(block);
                    if module.role(owner) == Role::Function && module.entry_block(owner, 0) == Some(block) {
                        reliance.add_param(module, graph, owner, index as usize, &mut pending);
                    }
                }
            }
        }
        reliance
    }

    fn add_param(&mut self, module: &Module, graph: &CallGraph, function: Op, index: usize, pending: &mut Vec<Value>) {
        self.params.extend(module.name_attr(function, "sym_name").map(|name| (name, index)));
        pending.extend(graph.call_sites(function).iter().map(|&call| module.operand(call, index)));
    }

    fn add_result(&mut self, module: &Module, graph: &CallGraph, function: Op, index: usize, pending: &mut Vec<Value>) {
        if !self.visited.insert((function, index)) {
            return;
        }
        self.results.extend(module.name_attr(function, "sym_name").map(|name| (name, index)));
        pending.extend(module.returns(function).into_iter().map(|exit| module.operand(exit, index)));
        if module.is_external(function) {
            for param in 0..module.signature(function).0.len() {
                self.add_param(module, graph, function, param, pending);
            }
        }
    }

    /// Whether this use may count on more of the operand's layout than its type states.
    pub fn trusts(&self, module: &Module, at: Use) -> bool {
        let has =
            |set: &Set<(Name, usize)>, name: Option<Name>| name.is_some_and(|name| set.contains(&(name, at.index())));
        !is_identity(module, module.type_of(module.used(at)))
            && match module.role(at.op) {
                Role::Call => has(&self.params, module.name_attr(at.op, "callee")),
                Role::Return => {
                    has(&self.results, module.parent_op(at.op).and_then(|op| module.name_attr(op, "sym_name")))
                }
                _ => trusts_layout(module, at),
            }
    }
}

/// For an operand whose layout is not the identity.
fn trusts_layout(module: &Module, at: Use) -> bool {
    let strided = |value: Value| module.memref_of(value).and_then(|memref| module.strided(memref));
    match module.role(at.op) {
        Role::View(View::Subview | View::Expand) => false,
        Role::View(View::Collapse) => strided(module.used(at)).is_none_or(|layout| layout.strides.contains(&DYNAMIC)),
        Role::View(View::Cast) => match (strided(module.used(at)), module.result(at.op, 0)) {
            (_, result) if is_identity(module, module.type_of(result)) => true,
            (from, result) => strided(result).is_some_and(|to| {
                let mut pairs = from
                    .iter()
                    .flat_map(|from| from.strides.iter().zip(&to.strides).chain([(&from.offset, &to.offset)]));
                from.is_none() || pairs.any(|(&from, &to)| from == DYNAMIC && to != DYNAMIC)
            }),
        },
        Role::View(_) | Role::Address | Role::Dealloc | Role::Realloc => true,
        Role::Unknown | Role::Described | Role::ToTensor => true,
        _ => module.access(at).escapes,
    }
}
