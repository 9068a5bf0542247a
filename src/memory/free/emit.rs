//! Writes the flags and the deallocations of a plan.

use super::edges::Edge;
use super::exits::{self, Free, Ladder};
use super::ownership::{Holds, handing};
use super::passed::Handover;
use super::plan::{Place, Plan};
use super::results::{Flags, Handing};
use crate::analysis::buffers::{BaseId, Buffers};
use crate::dialect::Role;
use crate::dialect::flow::Incoming;
use crate::ir::{Builder, Def, List, Map, Module, Op, OrderedMap, Value};

/// A truth value, folded where it is known.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Flag {
    Known(bool),
    Computed(Value),
}

impl Flag {
    fn value(self, builder: &mut Builder) -> Value {
        match self {
            Flag::Known(truth) => builder.boolean(truth),
            Flag::Computed(value) => value,
        }
    }

    /// `self` or `other` if `dominant` is true, else `self` and `other`.
    fn combine(self, builder: &mut Builder, other: Flag, dominant: bool) -> Flag {
        match (self, other) {
            (Flag::Known(truth), rest) | (rest, Flag::Known(truth)) => {
                if truth == dominant {
                    Flag::Known(truth)
                } else {
                    rest
                }
            }
            (Flag::Computed(a), Flag::Computed(b)) => {
                Flag::Computed(builder.arith(if dominant { "ori" } else { "andi" }, a, b))
            }
        }
    }
}

struct Emitter<'e> {
    module: &'e mut Module,
    buffers: &'e Buffers<'e>,
    plan: &'e Plan,
    flags: Map<BaseId, Value>,
    /// For an edge of a branch with several successors, the branch that it was given for itself.
    split: Map<Edge, Edge>,
}

/// Returns whether a join got a flag that nothing looks at.
pub(super) fn emit(module: &mut Module, buffers: &Buffers, plan: &Plan, results: &Flags) -> bool {
    let mut emitter = Emitter { module, buffers, plan, flags: Map::default(), split: Map::default() };
    let (frees, ladders) = emitter.split_edges();
    let mut flagged = emitter.flagged_positions(results);
    emitter.define_flags(results);
    frees.into_iter().for_each(|(op, base)| emitter.free(op, base, emitter.flag(base)));
    for handover in &plan.handovers {
        emitter.hand_over(handover, flagged.get_mut(&emitter.edge(handover.edge)));
    }
    emitter.pass_flags(&flagged);
    for ladder in ladders {
        ladder.build(emitter.module).into_iter().for_each(|(op, base)| emitter.free(op, base, emitter.flag(base)));
    }
    let is_of_call =
        |flag: Value| emitter.module.defining_op(flag).is_some_and(|op| emitter.module.role(op) == Role::Call);
    emitter.flags.values().any(|&flag| emitter.module.uses(flag).is_empty() && !is_of_call(flag))
}

/// The flags that an edge must pass.
struct Appended {
    /// How many operands of its op come before them.
    after: usize,
    /// By the position of the buffer among the edge's operands.
    flags: OrderedMap<usize, Flag>,
}

impl Emitter<'_> {
    fn holds(&self, base: BaseId) -> Holds {
        self.plan.holds[base as usize]
    }

    fn flag(&self, base: BaseId) -> Flag {
        self.flags.get(&base).map_or(Flag::Known(self.holds(base) == Holds::Always), |&flag| Flag::Computed(flag))
    }

    fn edge(&self, edge: Edge) -> Edge {
        self.split.get(&edge).copied().unwrap_or(edge)
    }

    /// Makes room for the code that runs on one edge alone. Returns the frees, and those that edges share.
    fn split_edges(&mut self) -> (Vec<Free>, Vec<Ladder>) {
        let plan = self.plan;
        let incoming = Incoming::among(self.module, &self.buffers.timeline.ops);
        for handover in &plan.handovers {
            if handover.passed.iter().flat_map(|passed| &passed.may_take).any(|&base| self.holds(base).is_possible()) {
                self.isolate(handover.edge);
            }
        }
        let (mut on_edges, mut in_blocks) = (Vec::<Free>::new(), Vec::<Free>::new());
        for &(place, base) in plan.frees.iter().filter(|(_, base)| plan.holds[*base as usize].is_possible()) {
            match place {
                Place::Before(op) => in_blocks.push((op, base)),
                Place::On(edge) => {
                    let sole = edge.target(self.module).filter(|&target| incoming.of(target).len() == 1);
                    let first: Option<Op> = sole.and_then(|target| self.module.first_op(target));
                    on_edges.push((first.unwrap_or_else(|| self.isolate(edge)), base));
                }
            }
        }
        let ladders: Vec<Ladder> = exits::share(self.module, &mut on_edges);
        on_edges.append(&mut in_blocks);
        (on_edges, ladders)
    }

    fn isolate(&mut self, edge: Edge) -> Op {
        if self.module.successors(edge.op).len() > 1 && !self.split.contains_key(&edge) {
            let op = self.module.split_edge(edge.op, edge.successor);
            self.split.insert(edge, Edge { op, successor: 0 });
        }
        self.edge(edge).op
    }

    /// Every edge to a join or result that has a flag, also those that nothing reaches.
    fn flagged_positions(&self, results: &Flags) -> OrderedMap<Edge, Appended> {
        let module = &*self.module;
        let returned = results.returned.get(&self.buffers.timeline.function);
        let has_flag =
            |join: &Value| self.buffers.base_of(*join).is_some_and(|base| self.holds(base) == Holds::Sometimes);
        let mut flagged = OrderedMap::default();
        if returned.is_none() && !self.plan.holds.contains(&Holds::Sometimes) {
            return flagged;
        }
        for edge in self.buffers.timeline.ops.iter().flat_map(|&op| Edge::all(module, op)).map(|edge| self.edge(edge)) {
            let positions = edge.uses(module).enumerate().filter(|&(position, at)| match module.role(edge.op) {
                Role::Return => returned.is_some_and(|results| results.contains(&position)),
                _ => module.flow_targets(at).iter().any(has_flag),
            });
            let flags: OrderedMap<usize, Flag> =
                positions.map(|(position, _)| (position, Flag::Known(false))).collect();
            if !flags.is_empty() {
                flagged.insert(edge, Appended { after: edge.operands(module).end, flags });
            }
        }
        flagged
    }

    fn define_flags(&mut self, results: &Flags) {
        for base in self.buffers.ids().filter(|&base| self.plan.holds[base as usize] == Holds::Sometimes) {
            let (value, bit) = (self.buffers.base(base).value, self.module.int_type(1));
            let flag = match (self.module.def(value), handing(self.module, self.buffers, base)) {
                (_, Some(Handing::Flagged)) => results.received[&value],
                (Def::Result(call, index), Some(_)) => self.compare_result(call, index as usize, results),
                (Def::Result(op, _), None) => self.module.add_result(op, bit),
                (Def::Argument(block, _), _) => self.module.add_arg(block, bit),
            };
            self.module.name_value(flag, "owned");
            self.flags.insert(base, flag);
        }
    }

    /// Whether the result is none of the operands, globals and earlier results that it may be, nor one whose flag is set.
    fn compare_result(&mut self, call: Op, index: usize, results: &Flags) -> Value {
        let (module, mut others) = (&mut *self.module, List::new());
        let mut globals: &[Op] = &[];
        if let Some(origin) = self.buffers.callee(call).map(|summary| &summary.results[index]) {
            globals = &origin.globals;
            others.extend(origin.params.iter().map(|&param| module.operand(call, param)));
            let siblings = origin.siblings.iter().map(|&other| (other, module.result(call, other)));
            others.extend(siblings.filter(|it| it.0 < index || results.received.contains_key(&it.1)).map(|it| it.1));
        }
        let (result, mut is_new) = (module.result(call, index), Flag::Known(true));
        others.retain(|other| module.is_memref(*other));
        let mut builder = module.after(call);
        others.extend(globals.iter().filter_map(|&global| builder.get_global(global)));
        for other in others {
            let mut differs: Value = builder.compare_buffers(result, other, false);
            let is_sibling: bool = builder.module.defining_op(other) == Some(call);
            if let Some(&is_taken) = results.received.get(&other).filter(|_| is_sibling) {
                let (bit, yes) = (builder.module.type_of(differs), builder.boolean(true));
                differs = builder.value("arith.select", &[is_taken, differs, yes], bit);
            }
            is_new = is_new.combine(&mut builder, Flag::Computed(differs), false);
        }
        is_new.value(&mut builder)
    }

    fn free(&mut self, before: Op, base: BaseId, flag: Flag) {
        let anchor = match flag {
            Flag::Known(false) => return,
            Flag::Known(true) => before,
            Flag::Computed(condition) => self.module.before(before).if_then(condition),
        };
        let mut builder = self.module.before(anchor);
        let allocation = builder.allocation(self.buffers.base(base).value);
        builder.free(allocation, self.buffers.base(base).origin.allocators[0]);
    }

    fn hand_over(&mut self, handover: &Handover, mut appended: Option<&mut Appended>) {
        let op = self.edge(handover.edge).op;
        let mut left: OrderedMap<BaseId, Flag> = OrderedMap::default();
        for passed in &handover.passed {
            let mut flag = passed.takes.map_or(Flag::Known(false), |base| self.flag(base));
            for &base in passed.may_take.iter().filter(|&&base| self.plan.holds[base as usize].is_possible()) {
                let (held, holder) =
                    (left.get(&base).copied().unwrap_or(self.flag(base)), self.buffers.base(base).value);
                let mut builder = self.module.before(op);
                let [is_same, differs] = [true, false].map(|same| builder.compare_buffers(holder, passed.value, same));
                let taken = held.combine(&mut builder, Flag::Computed(is_same), false);
                flag = flag.combine(&mut builder, taken, true);
                left.insert(base, held.combine(&mut builder, Flag::Computed(differs), false));
            }
            if let Some(slot) = appended.as_mut().and_then(|appended| appended.flags.get_mut(&passed.position)) {
                *slot = flag;
            }
        }
        for (base, flag) in left.into_iter().filter(|(base, _)| !self.plan.abandoned.contains(base)) {
            self.free(op, base, flag);
        }
    }

    /// Later successors first, so that the places of the earlier ones stay right.
    fn pass_flags(&mut self, flagged: &OrderedMap<Edge, Appended>) {
        let mut constants: Map<(Op, bool), Value> = Map::default();
        for (edge, appended) in flagged.iter().rev() {
            let mut operands = self.module.operands(edge.op).to_vec();
            let mut builder = self.module.before(edge.op);
            let values = appended.flags.values().map(|&flag| match flag {
                Flag::Known(truth) => *constants.entry((edge.op, truth)).or_insert_with(|| flag.value(&mut builder)),
                Flag::Computed(value) => value,
            });
            operands.splice(appended.after..appended.after, values);
            self.module.set_operands(edge.op, &operands);
            if matches!(self.module.role(edge.op), Role::Loop(_)) {
                self.module.resize_last_segment(edge.op, appended.flags.len() as isize);
            }
        }
    }
}
