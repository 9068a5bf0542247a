//! Finds the trip counts of loops. An `scf.while` has one if it steps a counter towards a bound.
//!
//! One pass over the function follows integers through values and through buffers of one element, which is where
//! JAX keeps its counters. It does not see writes through aliases other than views, so the counts are for costs only.

use std::cell::OnceCell;
use std::cmp::Ordering;

use super::buffers::Context;
use super::call_graph::CallGraph;
use super::sizes::{Numbers, Size};
use super::summary::summarize;
use crate::dialect::{Loop, Role};
use crate::ir::{Block, List, Map, Module, Op, Use, Value};

/// A number, plus what `counter` held when the current iteration of its loop began.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Sum {
    counter: Option<Value>,
    offset: i64,
}

#[derive(Clone, Copy)]
enum Term {
    Sum(Sum),
    /// Whether the two are in one of these orders.
    Test(Sum, Sum, &'static [Ordering]),
}

pub(super) struct Counters<'a> {
    module: &'a Module,
    graph: &'a CallGraph,
    /// Needed only if a counter is passed to a function.
    context: OnceCell<Context>,
}

struct Pass<'a> {
    counters: &'a Counters<'a>,
    module: &'a Module,
    numbers: Numbers<'a>,
    /// What scalars are, and what buffers of one element hold.
    terms: Map<Value, Term>,
    /// The buffers among them, in no order.
    buffers: Vec<Value>,
    counts: Map<Op, u64>,
}

impl<'a> Counters<'a> {
    pub fn new(module: &'a Module, graph: &'a CallGraph) -> Counters<'a> {
        Counters { module, graph, context: OnceCell::new() }
    }

    /// For the loops of `function` whose counts are known, how often their bodies run.
    pub fn trip_counts(&self, numbers: Numbers, function: Op) -> Map<Op, u64> {
        let (module, ops) = (self.module, self.module.ops_with_buffers(function));
        let bounded = |&op: &Op| Some((op, module.constant_trip_count(op, |bound| numbers.of(Size::Value(bound)))?));
        let counts: Map<Op, u64> = ops.iter().filter_map(bounded).collect();
        let mut pass = Pass { counters: self, module, numbers, terms: Map::default(), buffers: Vec::new(), counts };
        if ops.iter().any(|&op| module.role(op) == Role::Loop(Loop::While)) {
            module.blocks_in(function).for_each(|block| pass.block(block));
        }
        pass.counts
    }

    fn may_write(&self, at: Use) -> bool {
        let summary =
            |callee: Op| self.context.get_or_init(|| summarize(self.module, self.graph)).summaries.get(&callee);
        match self.graph.callee(at.op) {
            Some(callee) => summary(callee).is_none_or(|summary| summary.params[at.index()].writes),
            None => self.module.access(at).writes,
        }
    }
}

impl Pass<'_> {
    /// The value under which the contents of `value` are known.
    fn key(&self, value: Value) -> Value {
        let is_single = |&source: &Value| self.module.element_count(self.module.type_of(source)) == Some(1);
        std::iter::successors(Some(value), |&view| self.module.viewed(view).filter(is_single)).last().unwrap_or(value)
    }

    fn term(&self, value: Value) -> Option<Term> {
        let key: Value = self.key(value);
        self.terms.get(&key).copied().or_else(|| {
            let offset: i64 = self.numbers.element(key).or_else(|| self.numbers.of(Size::Value(key)))?;
            Some(Term::Sum(Sum { counter: None, offset }))
        })
    }

    fn sum(&self, value: Value) -> Option<Sum> {
        match self.term(value)? {
            Term::Sum(sum) => Some(sum),
            Term::Test(..) => None,
        }
    }

    fn set(&mut self, value: Value, term: Option<Term>) {
        let (module, key) = (self.module, self.key(value));
        match term.filter(|_| !module.is_memref(value) || module.element_count(module.type_of(value)) == Some(1)) {
            Some(term) => {
                self.terms.insert(key, term);
                self.buffers.extend(module.is_memref(key).then_some(key));
            }
            None => _ = self.terms.remove(&key),
        }
    }

    fn set_all(&mut self, values: &[Value], sources: &[Value]) {
        let terms: List<Option<Term>> = sources.iter().map(|&source| self.term(source)).collect();
        values.iter().zip(terms).for_each(|(&value, term)| self.set(value, term));
    }

    /// The buffers with known contents that `op`, or an op inside it, may write.
    fn written_by(&self, op: Op) -> List<Value> {
        let module: &Module = self.module;
        let operands = |op: Op| (0..module.operands(op).len()).map(move |index| Use::new(op, index));
        let uses = module.ops_with_buffers(op).into_iter().flat_map(operands);
        let known = uses.filter(|&at| module.is_memref(module.used(at))).map(|at| (at, self.key(module.used(at))));
        known.filter(|(at, key)| self.terms.contains_key(key) && self.counters.may_write(*at)).map(|it| it.1).collect()
    }

    fn forget(&mut self, keys: &[Value]) {
        keys.iter().for_each(|key| _ = self.terms.remove(key));
    }

    /// Recurses over the nesting of regions, which the parser limits.
    fn block(&mut self, block: Block) {
        let module: &Module = self.module;
        if module.blocks(module.region_of(block))[0] != block {
            let buffers: Vec<Value> = std::mem::take(&mut self.buffers);
            self.forget(&buffers);
        }
        module.ops_in(block).for_each(|op| self.op(op));
    }

    fn op(&mut self, op: Op) {
        let module: &Module = self.module;
        let filled = || module.is_fill(op).then(|| (module.operand(op, 0), module.operand(op, 1)));
        let loaded = || module.as_load(op).map(|buffer| (buffer, module.result(op, 0)));
        if let Some((from, to)) = module.as_store(op).or_else(|| module.as_copy(op)).or_else(filled).or_else(loaded) {
            self.set(to, self.term(from));
        } else if module.role(op) == Role::Loop(Loop::While) {
            self.while_loop(op);
        } else if module.has_scalar_body(op) {
            self.structured(op);
        } else if let Some(term) = self.compute(op) {
            self.set(module.result(op, 0), Some(term));
        } else {
            let written: List<Value> = self.written_by(op);
            self.forget(&written);
            for block in module.blocks_in(op) {
                self.block(block);
                let written: List<Value> = module.ops_in(block).flat_map(|inner| self.written_by(inner)).collect();
                self.forget(&written);
            }
        }
    }

    fn compute(&self, op: Op) -> Option<Term> {
        let module: &Module = self.module;
        let operand = |index: usize| self.sum(module.operand(op, index));
        if module.is_index_cast(op) {
            return operand(0).map(Term::Sum);
        }
        if let Some(orders) = module.holding_orders(op) {
            return Some(Term::Test(operand(0)?, operand(1)?, orders));
        }
        let (sign, left, right) = (module.addend_sign(op)?, operand(0)?, operand(1)?);
        let offset: i64 = left.offset.checked_add(right.offset.checked_mul(sign)?)?;
        (right.counter.is_none() || (left.counter.is_none() && sign > 0))
            .then_some(Term::Sum(Sum { counter: left.counter.or(right.counter), offset }))
    }

    /// If all its operands have one element, its body runs once.
    fn structured(&mut self, op: Op) {
        let (module, operands) = (self.module, self.module.operands(op));
        let is_single = |&it: &Value| !module.is_memref(it) || module.element_count(module.type_of(it)) == Some(1);
        let body: Option<Block> = module.entry_block(op, 0).filter(|_| operands.iter().all(is_single));
        let outputs: &[Value] = &operands[module.outputs(op)];
        match body.and_then(|body| Some((body, module.last_op(body)?))) {
            Some((body, last)) => {
                self.set_all(module.args(body), operands);
                self.block(body);
                self.set_all(outputs, module.operands(last));
            }
            None => outputs.iter().for_each(|&output| self.set(output, None)),
        }
    }

    fn while_loop(&mut self, op: Op) -> Option<()> {
        let module: &Module = self.module;
        let (before, after) = (module.entry_block(op, 0)?, module.entry_block(op, 1)?);
        let (condition, yielded) = (module.last_op(before)?, module.last_op(after)?);
        let (args, written) = (module.args(before), self.written_by(op));
        self.set_all(args, module.operands(op));
        let constant =
            |&counter: &Value| Some((counter, self.sum(counter).filter(|sum| sum.counter.is_none())?.offset));
        let starts: Map<Value, i64> = args.iter().chain(&written).filter_map(constant).collect();
        for &counter in args.iter().chain(&written) {
            let term = Term::Sum(Sum { counter: Some(counter), offset: 0 });
            self.set(counter, starts.contains_key(&counter).then_some(term));
        }
        self.block(before);
        let test: Option<Term> = module.operands(condition).first().and_then(|&test| self.term(test));
        self.set_all(module.args(after), module.operands(condition).get(1..).unwrap_or_default());
        self.block(after);
        self.set_all(args, module.operands(yielded));
        // What a sum is in the first iteration, and what each adds.
        let line = |Sum { counter, offset }: Sum| {
            let Some(counter) = counter else { return Some((i128::from(offset), 0)) };
            let next: Sum = self.sum(counter).filter(|next| next.counter == Some(counter))?;
            Some((i128::from(*starts.get(&counter)?) + i128::from(offset), i128::from(next.offset)))
        };
        let count = test.and_then(|test| match test {
            Term::Test(left, right, orders) => {
                let (left, right) = (line(left)?, line(right)?);
                steps_while(left.0 - right.0, left.1 - right.1, orders)
            }
            Term::Sum(_) => None,
        });
        self.counts.extend(count.map(|count| (op, count)));
        let written: List<Value> = self.written_by(op);
        self.forget(&written);
        Some(())
    }
}

/// How often `step` is added to `start` while that compares to zero in one of `orders`. None if it always does.
fn steps_while(start: i128, step: i128, orders: &[Ordering]) -> Option<u64> {
    // The order changes only on reaching zero and on passing it.
    let near: i128 = (-start).checked_div(step).unwrap_or(0).max(0);
    let count: i128 =
        [0, near, near + 1].into_iter().find(|count| !orders.contains(&(start + count * step).cmp(&0)))?;
    u64::try_from(count).ok()
}
