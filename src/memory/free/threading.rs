//! Makes a program know at run time whether a buffer is an outsider, where it may be one or not.

use super::owners::{Owner, Owners};
use super::results::add_flag;
use crate::analysis::call_graph::CallGraph;
use crate::diagnostic::{Diagnostic, DiagnosticKind, Result};
use crate::dialect::Role;
use crate::dialect::function::Side;
use crate::edit;
use crate::ir::{Def, List, Map, Module, Op, Value};

pub(super) struct Threading<'a> {
    graph: &'a CallGraph,
    owners: &'a Owners,
    /// By base, its flag.
    flags: Map<Value, Value>,
    /// Constants that stand for the flags of these buffers, until those are made.
    pending: Vec<(Value, Value)>,
    /// By function that has given its body to a worker, the call that is left of it.
    wrapper_calls: Map<Op, Op>,
}

impl<'a> Threading<'a> {
    pub fn new(graph: &'a CallGraph, owners: &'a Owners) -> Threading<'a> {
        Threading { graph, owners, flags: Map::default(), pending: Vec::new(), wrapper_calls: Map::default() }
    }

    /// The flag of a buffer that `user` names.
    pub fn is_outsider(&mut self, module: &mut Module, buffer: Value, user: Op) -> Result<Value> {
        let base: Value = self.owners.base(buffer);
        let flag: Value = self.flag(module, base).ok_or_else(|| unclear(module, user))?;
        while let Some((stand_in, buffer)) = self.pending.pop() {
            let flag: Value = self.flag(module, self.owners.base(buffer)).ok_or_else(|| unclear(module, user))?;
            module.replace_uses(stand_in, flag);
            module.defining_op(stand_in).into_iter().for_each(|op| module.erase(op));
        }
        Ok(flag)
    }

    /// What `user` passes along with `buffer`.
    fn beside(&mut self, module: &mut Module, user: Op, buffer: Value) -> Value {
        let Owner { inside, outside, .. } = self.owners.of(buffer);
        let flag: Value = module.before(user).boolean(outside);
        self.pending.extend((inside && outside).then_some((flag, buffer)));
        flag
    }

    fn flag(&mut self, module: &mut Module, base: Value) -> Option<Value> {
        if !self.flags.contains_key(&base) {
            let (bit, incoming) = (module.int_type(1), &self.owners.incoming);
            let beside = |module: &mut Module, user: Op, buffer: Value| self.beside(module, user, buffer);
            let joined = edit::add_parallel_join(module, incoming, base, bit, beside);
            for (buffer, flag) in joined.or_else(|| self.across_boundary(module, base))? {
                module.name_value(flag, "outsider");
                self.flags.insert(buffer, flag);
            }
        }
        self.flags.get(&base).copied()
    }

    fn across_boundary(&mut self, module: &mut Module, base: Value) -> Option<List<(Value, Value)>> {
        match module.def(base) {
            Def::Argument(block, index) => {
                let owner: Op = Some(module.block_owner(block)).filter(|&op| module.role(op) == Role::Function)?;
                let wrapper = module.prev_op(owner).filter(|wrapper| self.wrapper_calls.contains_key(wrapper));
                let named: Op = wrapper.unwrap_or(owner);
                let (function, calls) = self.changeable(module, named)?;
                let position: usize = add_flag(module, function, &calls, Side::Params);
                let flag: Value = module.params(function)[position];
                for &call in &calls {
                    let passed: Value = match self.wrapper_calls.get(&named) == Some(&call) {
                        true => module.before(call).boolean(true),
                        false => self.beside(module, call, module.operand(call, index as usize)),
                    };
                    module.push_operand(call, passed);
                }
                Some(List::from_elem((base, flag), 1))
            }
            Def::Result(op, index) => match self.graph.callee(op).filter(|&callee| !module.is_external(callee)) {
                Some(callee) => {
                    let (function, calls) = self.changeable(module, callee)?;
                    let position: usize = add_flag(module, function, &calls, Side::Results);
                    let flags: List<Value> = calls.iter().map(|&call| module.result(call, position)).collect();
                    for exit in module.returns(function) {
                        let returned: Value = self.beside(module, exit, module.operand(exit, index as usize));
                        module.push_operand(exit, returned);
                    }
                    Some(calls.iter().map(|&call| module.result(call, index as usize)).zip(flags).collect())
                }
                None => Some(List::from_elem((base, self.by_address(module, base, op)?), 1)),
            },
        }
    }

    /// The function that has the body of `named` and may take flags, with its calls.
    fn changeable(&mut self, module: &mut Module, named: Op) -> Option<(Op, List<Op>)> {
        let mut calls: List<Op> = List::from_slice(self.graph.call_sites(named));
        if self.graph.is_internal(named) {
            return Some((named, calls));
        }
        // Its indirect callers may count on what it frees.
        if self.graph.is_named_elsewhere(named) || module.is_verbatim(named) {
            return None;
        }
        let call: Op =
            *self.wrapper_calls.entry(named).or_insert_with(|| edit::split_off_worker(module, named, &calls));
        calls.push(call);
        Some((module.next_op(named)?, calls))
    }

    /// What unknown code returns is an outsider unless it is one of our buffers that the code was given.
    fn by_address(&mut self, module: &mut Module, result: Value, op: Op) -> Option<Value> {
        let given: List<Value> =
            self.owners.sources(result).iter().copied().filter(|&it| self.owners.of(it).inside).collect();
        let is_comparable = |buffer: &Value| module.is_memref(*buffer) && module.operands(op).contains(buffer);
        let next: Op = module.next_op(op)?;
        if !module.can_compare_buffers() || module.is_indirect_call(op) || !given.iter().all(is_comparable) {
            return None;
        }
        let mut flag: Value = module.before(next).boolean(true);
        for operand in given {
            let its_flag: Value = self.beside(module, next, operand);
            let (ty, mut builder) = (module.type_of(flag), module.before(next));
            let is_same: Value = builder.compare_buffers(result, operand, true);
            flag = builder.value("arith.select", &[is_same, its_flag, flag], ty);
        }
        Some(flag)
    }
}

fn unclear(module: &Module, free: Op) -> Diagnostic {
    DiagnosticKind::Ownership
        .error(module.span(free), "this frees a buffer that may be a new one or an outsider, and nothing tells which")
        .with_help("free each of them under its own name, or mark the new one `bufferization.manual_deallocation`")
}
