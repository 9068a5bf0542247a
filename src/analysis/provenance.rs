//! Follows memrefs back through views, joins and calls, to all that they may be made from.

use std::cmp::Reverse;

use super::call_graph::CallGraph;
use crate::dialect::Role;
use crate::dialect::flow::Incoming;
use crate::dialect::function::Side;
use crate::ir::{Def, Map, Module, Op, Set, Value};

pub(crate) struct Provenance<'a> {
    module: &'a Module,
    graph: &'a CallGraph,
    ops: Vec<Op>,
    incoming: Incoming,
}

impl<'a> Provenance<'a> {
    pub fn new(module: &'a Module, graph: &'a CallGraph) -> Provenance<'a> {
        let ops: Vec<Op> = module.ops_with_buffers(module.root());
        Provenance { module, graph, incoming: Incoming::among(module, &ops), ops }
    }

    /// `value` and what it may be made from, but for those already `seen`. The walk goes from a parameter to the
    /// operands of all calls if `leaves` says so of the function.
    pub fn sources(&self, value: Value, seen: &mut Set<Value>, leaves: impl Fn(Op) -> bool) -> Vec<Value> {
        let (module, mut pending, mut found) = (self.module, vec![value], Vec::new());
        while let Some(value) = pending.pop() {
            if !module.is_memref(value) || !seen.insert(value) {
                continue;
            }
            found.push(value);
            pending.extend(module.viewed(value));
            pending.extend(module.flow_sources(value, &self.incoming).into_iter().flatten().map(|at| module.used(at)));
            match module.def(value) {
                Def::Result(op, index) => {
                    let addressed =
                        if module.is_indirect_call(op) { self.graph.indirect_callees(module, op) } else { &[] };
                    let callees = self.graph.callee(op).into_iter().chain(addressed.iter().copied());
                    let exits = callees.flat_map(|callee| module.returns(callee));
                    pending.extend(exits.map(|exit| module.operand(exit, index as usize)));
                }
                Def::Argument(block, index) => {
                    let owner: Op = module.block_owner(block);
                    if module.role(owner) == Role::Function
                        && module.entry_block(owner, 0) == Some(block)
                        && leaves(owner)
                    {
                        let calls = self.graph.call_sites(owner).iter();
                        pending.extend(calls.map(|&call| module.operand(call, index as usize)));
                    }
                }
            }
        }
        found
    }

    /// By memref, the highest alignment that an op or a parameter states for it, or for something made from it.
    pub fn assumed_alignments(&self) -> Map<Value, u64> {
        let (module, mut claims) = (self.module, Vec::new());
        for &op in &self.ops {
            if module.role(op) == Role::Function {
                let stated = |index| module.as_int(module.signature_attr(op, Side::Params, index, "llvm.align")?);
                let params = module.params(op).iter().enumerate();
                claims.extend(params.filter_map(|(index, &param)| Some((stated(index)?, param))));
            } else if let Some(bytes) = module.int_attr(op, "alignment") {
                claims.extend(module.operands(op).iter().map(|&buffer| (bytes, buffer)));
            }
        }
        claims.sort_by_key(|&(bytes, _)| Reverse(bytes));
        let (mut seen, mut alignments) = (Set::default(), Map::default());
        for (bytes, buffer) in claims {
            let sources: Vec<Value> = self.sources(buffer, &mut seen, |_| true);
            alignments.extend(sources.into_iter().map(|source| (source, bytes.max(1) as u64)));
        }
        alignments
    }
}
