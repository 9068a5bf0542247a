//! Whose buffer each memref of a module may be, when the program frees it.

use super::losses::refuse_escapes;
use super::ownership::freer;
use crate::analysis::buffers::{BaseId, Buffers, Context};
use crate::analysis::call_graph::CallGraph;
use crate::diagnostic::Result;
use crate::dialect::flow::Incoming;
use crate::dialect::{Logic, Role};
use crate::ir::{Def, List, Map, Module, Op, Set, Use, Value};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Owner {
    /// It may be a buffer that the module allocates, and that bufsat can keep track of.
    pub inside: bool,
    /// It may be such a buffer that the program is not seen to free on every path.
    pub unsettled: bool,
    /// It may be another one on the heap, which only the program can know to free.
    pub outside: bool,
}

#[derive(Default)]
pub(super) struct Owners {
    /// By memref, the value that it is a view of.
    bases: Map<Value, Value>,
    owners: Map<Value, Owner>,
    /// By base, the operands that it may be.
    sources: Map<Value, List<Value>>,
    pub incoming: Incoming,
    /// The operands that their ops may free, each with whether unknown code has seen its buffer.
    pub frees: Vec<(Use, bool)>,
}

impl Owners {
    pub fn new(module: &Module, graph: &CallGraph, context: &Context) -> Result<Owners> {
        let mut all =
            Owners { incoming: Incoming::among(module, &module.nested_ops(module.root())), ..Owners::default() };
        for &function in graph.functions().iter().filter(|&&function| !module.is_external(function)) {
            let buffers = Buffers::new(module, graph, context, function);
            refuse_escapes(module, &buffers)?;
            all.add_function(module, &buffers);
        }
        let mut users: Map<Value, List<Value>> = Map::default();
        for (&user, sources) in &all.sources {
            sources.iter().for_each(|&source| users.entry(all.base(source)).or_default().push(user));
        }
        let mut pending: Vec<Value> = users.keys().copied().collect();
        while let Some(source) = pending.pop() {
            let given: Owner = all.of(source);
            for &user in users.get(&source).into_iter().flatten() {
                let old: Owner = all.of(user);
                let new = Owner {
                    inside: old.inside || given.inside,
                    unsettled: old.unsettled || given.unsettled,
                    outside: old.outside || given.outside,
                };
                pending.extend((all.owners.insert(user, new) != Some(new)).then_some(user));
            }
        }
        Ok(all)
    }

    fn add_function(&mut self, module: &Module, buffers: &Buffers) {
        let (graph, function) = (buffers.graph, buffers.timeline.function);
        for id in buffers.ids().skip(1) {
            let (base, origin) = (buffers.base(id), &buffers.base(id).origin);
            // A join learns of new buffers from its sources.
            let is_join: bool = base.sources.first().is_some_and(|&at| !module.flow_targets(at).is_empty());
            let inside: bool = origin.fresh && !is_join;
            let unsettled: bool = inside && !is_settled(module, buffers, id);
            self.owners.insert(base.value, Owner { inside, unsettled, outside: origin.untraced && origin.mutable });
            if origin.fresh || !origin.params.is_empty() {
                self.sources.insert(base.value, base.sources.iter().map(|&at| module.used(at)).collect());
            }
        }
        let calls: &[Op] = graph.call_sites(function);
        for (index, param) in module.params(function).iter().enumerate() {
            if let Some(owner) = self.owners.get_mut(param) {
                owner.outside |= !graph.is_internal(function) || calls.is_empty();
                self.sources.insert(*param, calls.iter().map(|&call| module.operand(call, index)).collect());
            }
        }
        for &op in &buffers.timeline.ops {
            for (index, &operand) in module.operands(op).iter().enumerate() {
                let Some(base) = buffers.base_of(operand) else { continue };
                self.bases.insert(operand, buffers.base(base).value);
                let (at, family) = (Use::new(op, index), buffers.family(base));
                if family.is_freed && buffers.access_at(module, at).frees {
                    self.frees.push((at, family.is_exposed));
                }
            }
        }
    }

    pub fn base(&self, buffer: Value) -> Value {
        self.bases.get(&buffer).copied().unwrap_or(buffer)
    }

    pub fn of(&self, buffer: Value) -> Owner {
        self.owners.get(&self.base(buffer)).copied().unwrap_or_default()
    }

    pub fn sources(&self, base: Value) -> &[Value] {
        self.sources.get(&base).map_or(&[], |sources| sources)
    }

    /// Whether `buffer` is no outsider whenever `flag` holds. Ownership flags say this.
    pub fn is_inside_if(&self, module: &Module, graph: &CallGraph, buffer: Value, flag: Value) -> bool {
        let (mut pending, mut seen) = (vec![(buffer, flag)], Set::default());
        while let Some((buffer, flag)) = pending.pop() {
            let base: Value = self.base(buffer);
            if !self.of(base).outside || module.constant_int(flag) == Some(0) || !seen.insert((base, flag)) {
                continue;
            }
            match module.as_logic(flag) {
                Some(Logic::Or(a, b)) => pending.extend([(base, a), (base, b)]),
                Some(Logic::And(a, b)) => {
                    let same = |test: Value| match module.as_logic(test)? {
                        Logic::SameBuffer(x, y) if self.base(x) == base => Some(y),
                        Logic::SameBuffer(x, y) if self.base(y) == base => Some(x),
                        Logic::SameBuffer(..) | Logic::Or(..) | Logic::And(..) => None,
                    };
                    pending.push(same(a).map_or_else(|| (same(b).unwrap_or(base), a), |holder| (holder, b)));
                }
                Some(Logic::SameBuffer(..)) => return false,
                None => match self.passed_together(module, graph, base, flag) {
                    Some(pairs) => pending.extend(pairs),
                    None => return false,
                },
            }
        }
        true
    }

    /// What two joins, or two results of a call, are on each way to them.
    fn passed_together(&self, module: &Module, graph: &CallGraph, a: Value, b: Value) -> Option<List<(Value, Value)>> {
        let sources = |value: Value| match module.def(value) {
            Def::Result(call, index) if module.role(call) == Role::Call => {
                let exits: List<Op> = module.returns(graph.callee(call)?);
                Some(exits.iter().map(|&exit| Use::new(exit, index as usize)).collect()).filter(|_| !exits.is_empty())
            }
            _ => module.flow_sources(value, &self.incoming),
        };
        let is_together =
            module.defining_op(a) == module.defining_op(b) && module.defining_block(a) == module.defining_block(b);
        let pairs = sources(a).filter(|_| is_together)?.into_iter().zip(sources(b)?);
        Some(pairs.map(|(a, b)| (module.used(a), module.used(b))).collect())
    }
}

/// A plain deallocation is placed anew, unless unknown code may use the buffer until then.
fn is_settled(module: &Module, buffers: &Buffers, id: BaseId) -> bool {
    freer(module, buffers, id).is_some_and(|op| module.role(op) != Role::Dealloc || buffers.family(id).is_exposed)
}
