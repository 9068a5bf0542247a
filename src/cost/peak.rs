//! The bytes that a module holds at one time, read off its text.
//!
//! A function's ops are taken in the order of the text, once each, and a call adds the peak of its callee.

use std::collections::VecDeque;

use crate::analysis::buffers::{BaseId, Buffers, Context, Kind};
use crate::analysis::call_graph::CallGraph;
use crate::analysis::frequency::Frequencies;
use crate::dialect::Role;
use crate::dialect::function::WORKSPACE;
use crate::ir::{Block, Map, Module, Op, Value};

/// The time in which a function holds a buffer, counted in ops.
#[derive(Clone, Debug)]
pub(crate) struct Lifetime {
    /// None for all that a callee holds during a call.
    pub buffer: Option<Value>,
    /// The allocation or call.
    pub op: Op,
    pub bytes: f64,
    pub start: usize,
    /// The first time at which it is not held. None while the walk has seen no end.
    pub end: Option<usize>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Footprint {
    pub lifetimes: Vec<Lifetime>,
    pub ops: usize,
    pub peak: f64,
    /// The bytes of the workspaces that callers outside the module supply.
    pub supplied: f64,
    /// An op for which the bytes held are a guess.
    pub guess: Option<Op>,
}

struct Walk<'a> {
    module: &'a Module,
    buffers: Buffers<'a>,
    frequencies: &'a Frequencies,
    callees: &'a Map<Op, Footprint>,
    function: Op,
    footprint: Footprint,
    of_base: Map<BaseId, usize>,
    /// Per family of bases, its lifetimes that may not have ended, oldest first.
    of_family: Map<BaseId, VecDeque<usize>>,
    recursive_calls: Vec<usize>,
}

/// By function with a body.
pub(super) fn footprints(
    module: &Module,
    graph: &CallGraph,
    context: &Context,
    frequencies: &Frequencies,
    recursion_depth: f64,
) -> Map<Op, Footprint> {
    let mut footprints: Map<Op, Footprint> = Map::default();
    for component in graph.components() {
        for &function in component.iter().filter(|&&function| !module.is_external(function)) {
            let walk = Walk {
                module,
                buffers: Buffers::new(module, graph, context, function),
                frequencies,
                callees: &footprints,
                function,
                footprint: Footprint::default(),
                of_base: Map::default(),
                of_family: Map::default(),
                recursive_calls: Vec::new(),
            };
            let footprint = walk.run(recursion_depth);
            footprints.insert(function, footprint);
        }
    }
    footprints
}

/// The parameters in which callers outside the module supply temporaries.
pub(super) fn workspaces(module: &Module, function: Op) -> impl Iterator<Item = Value> + '_ {
    let params = module.params(function).iter().enumerate();
    params.filter(move |&(index, _)| module.param_has(function, index, WORKSPACE)).map(|(_, &param)| param)
}

impl Footprint {
    /// The bytes held at each time.
    pub fn held(&self) -> Vec<f64> {
        let mut changes = vec![0.0; self.ops + 1];
        for lifetime in &self.lifetimes {
            changes[lifetime.start] += lifetime.bytes;
            changes[lifetime.end.unwrap_or(self.ops)] -= lifetime.bytes;
        }
        let mut held = 0.0;
        changes.into_iter().map(|change| (held += change, held).1).collect()
    }
}

impl Walk<'_> {
    fn run(mut self, recursion_depth: f64) -> Footprint {
        self.module.blocks_in(self.function).for_each(|block| self.block(block));
        for workspace in workspaces(self.module, self.function) {
            self.footprint.supplied += self.frequencies.bytes(self.module, workspace);
            if self.frequencies.is_size_guessed(self.module, workspace) {
                self.footprint.guess.get_or_insert(self.function);
            }
        }
        let held = self.footprint.held();
        let per_level = self.recursive_calls.iter().map(|&time| held[time]).fold(0.0, f64::max);
        let peak = held.into_iter().fold(0.0, f64::max) + per_level * (recursion_depth - 1.0).max(0.0);
        Footprint { peak, ..self.footprint }
    }

    fn block(&mut self, block: Block) {
        let (module, first) = (self.module, self.footprint.lifetimes.len());
        for op in module.ops_in(block) {
            self.op(op);
            self.footprint.ops += 1;
            let mut rivals = first..first;
            for inner in module.blocks_in(op).filter(|_| !matches!(module.role(op), Role::Structured(_))) {
                let from = self.footprint.lifetimes.len();
                // What two branches yield is one buffer afterwards, and the later branch stands for both.
                let ended = self.footprint.ops;
                self.block(inner);
                let started = from..self.footprint.lifetimes.len();
                if module.role(op) == Role::Conditional
                    && self.footprint.lifetimes[started.clone()].iter().any(|lifetime| lifetime.end.is_none())
                {
                    self.end_all(std::mem::replace(&mut rivals, started), ended);
                }
            }
            if module.role(op) == Role::Return {
                self.end_all(first..self.footprint.lifetimes.len(), self.footprint.ops);
            }
        }
    }

    fn end_all(&mut self, lifetimes: std::ops::Range<usize>, time: usize) {
        self.footprint.lifetimes[lifetimes].iter_mut().for_each(|lifetime| _ = lifetime.end.get_or_insert(time));
    }

    fn op(&mut self, op: Op) {
        let (module, now) = (self.module, self.footprint.ops);
        match module.role(op) {
            Role::Alloc | Role::Clone => self.begin(op, module.result(op, 0), now),
            Role::Realloc => {
                self.begin(op, module.result(op, 0), now);
                self.free(module.operand(op, 0));
            }
            // The caller counts a parameter, so to free one gives bytes back.
            Role::Dealloc
                if self
                    .buffers
                    .base_of(module.operand(op, 0))
                    .is_some_and(|base| matches!(self.buffers.base(base).kind, Kind::Param(_))) =>
            {
                let bytes: f64 = -self.frequencies.bytes(module, module.operand(op, 0));
                self.footprint.lifetimes.push(Lifetime { buffer: None, op, bytes, start: now + 1, end: None });
            }
            Role::Dealloc => self.free(module.operand(op, 0)),
            Role::Call => self.call(op),
            _ => {}
        }
    }

    fn call(&mut self, op: Op) {
        let (graph, now) = (self.buffers.graph, self.footprint.ops);
        if graph.is_recursive_call(op) {
            self.recursive_calls.push(now);
            self.footprint.guess.get_or_insert(op);
        } else if let Some(callee) = graph.callee(op).and_then(|callee| self.callees.get(&callee))
            && callee.peak > 0.0
        {
            let lifetime = Lifetime { buffer: None, op, bytes: callee.peak, start: now, end: Some(now + 1) };
            self.footprint.lifetimes.push(lifetime);
        }
        for param in self.buffers.callee(op).map(|summary| summary.always_freed.clone()).unwrap_or_default() {
            self.free(self.module.operand(op, param));
        }
        let origins = self.buffers.callee(op).map(|summary| summary.results.clone()).unwrap_or_default();
        for (index, origin) in origins.iter().enumerate() {
            if origin.fresh && origin.siblings.iter().all(|&sibling| sibling > index) {
                self.begin(op, self.module.result(op, index), now + 1);
            }
        }
    }

    fn begin(&mut self, op: Op, buffer: Value, start: usize) {
        let (bytes, index) = (self.frequencies.bytes(self.module, buffer), self.footprint.lifetimes.len());
        if self.footprint.guess.is_none() && self.frequencies.is_size_guessed(self.module, buffer) {
            self.footprint.guess = Some(op);
        }
        self.footprint.lifetimes.push(Lifetime { buffer: Some(buffer), op, bytes, start, end: None });
        if let Some(base) = self.buffers.base_of(buffer) {
            self.of_base.insert(base, index);
            self.of_family.entry(self.buffers.family_id(base)).or_default().push_back(index);
        }
    }

    /// A join is taken to be the oldest buffer that it may be.
    fn free(&mut self, buffer: Value) {
        let Some(base) = self.buffers.base_of(buffer) else { return };
        let (lifetimes, family) = (&mut self.footprint.lifetimes, self.buffers.family_id(base));
        let freed = self.of_base.get(&base).copied().or_else(|| {
            let members = self.of_family.get_mut(&family)?;
            std::iter::from_fn(|| members.pop_front()).find(|&member| lifetimes[member].end.is_none())
        });
        if let Some(freed) = freed {
            lifetimes[freed].end = Some(self.footprint.ops + 1);
        }
    }
}
