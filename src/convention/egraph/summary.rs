//! What a function's results are, in terms that its callers can substitute their operands into.

use egg::Id;

use super::aspect::{Aspect, Awaited, Half, Summaries};
use super::lower::Lowering;
use super::sites;
use super::slice::Slice;
use super::terms::Extractor;
use crate::convention::rules::vocabulary::Symbol;
use crate::edit::Term;
use crate::ir::{DYNAMIC, List, Map, Op};

impl Slice<'_> {
    /// What the half of this function's summary may have entries for.
    pub fn aspects(&self, half: Half, summaries: &Summaries) -> Vec<Aspect> {
        let results = self.results.iter().enumerate().filter(|(_, returned)| returned.is_some());
        let wholes = results.map(|(result, _)| Aspect { result, axis: None });
        let sizes = |whole: Aspect| {
            let shape = self.module.shape(self.result_types[whole.result]).unwrap_or_default();
            (0..shape.len())
                .filter(|&axis| shape[axis] == DYNAMIC)
                .map(move |axis| Aspect { axis: Some(axis), ..whole })
        };
        match half {
            Half::Wholes => wholes.collect(),
            Half::Sizes => {
                wholes.filter(|&whole| !summaries.contains_key(&(self.function, whole))).flat_map(sizes).collect()
            }
        }
    }

    pub fn term_for(&self, aspect: Aspect, class: Id, first_results: &Map<Id, usize>) -> Option<Term> {
        let mut extractor = Extractor::new(self, first_results);
        if aspect.axis.is_some() { extractor.size(class) } else { extractor.whole(class, aspect.result) }
    }

    pub fn summarize(&self, summaries: &mut Summaries) {
        let first_results = self.first_results();
        for half in [Half::Wholes, Half::Sizes] {
            for aspect in self.aspects(half, summaries) {
                let term = self.class_of(aspect).and_then(|class| self.term_for(aspect, class, &first_results));
                summaries.extend(term.map(|term| ((self.function, aspect), term)));
            }
        }
    }
}

impl Lowering<'_, '_> {
    /// Finishes lowering. Recursive calls go on waiting for the `open` half, and for any after it.
    pub fn finish(&mut self, summaries: &Summaries, open: Option<Half>) {
        let mut waiting = Vec::new();
        self.run_tasks();
        while let Some(awaited) = self.slice.awaited.pop() {
            let is_open = open.is_some_and(|half| {
                let has_whole = summaries.contains_key(&(awaited.callee, awaited.aspect.whole()));
                half == Half::Wholes
                    || (awaited.aspect.axis.is_some() && !has_whole && self.stated_size(awaited).is_none())
            });
            if is_open && self.calls.is_recursive_call(awaited.call) {
                waiting.push(awaited);
            } else if let Some(known) = self.recall(summaries, awaited) {
                let name = self.slice.module.symbol_name(awaited.callee);
                self.slice.graph.equate(awaited.class, known, || format!("what @{name} returns"));
            }
            self.run_tasks();
        }
        self.slice.awaited = waiting;
    }

    fn stated_size(&self, Awaited { call, aspect, .. }: Awaited) -> Option<i64> {
        let shape = self.slice.module.memref_of(self.slice.module.result(call, aspect.result))?.sizes();
        shape.get(aspect.axis?).copied().filter(|&size| size != DYNAMIC)
    }

    fn recall(&mut self, summaries: &Summaries, awaited: Awaited) -> Option<Id> {
        let Awaited { call, callee, aspect, .. } = awaited;
        let module = self.slice.module;
        match (summaries.get(&(callee, aspect.whole())), aspect.axis) {
            (whole, None) => Some(self.substitute(whole?, call)),
            // An older buffer keeps its own sizes. What the callee knew of them holds only where it is called.
            (Some(Term::Param(index)), Some(axis)) => Some(self.size(module.operand(call, *index), axis)),
            (Some(Term::Result(index)), Some(axis)) => Some(self.size(module.result(call, *index), axis)),
            (Some(_), Some(_)) => None,
            (None, Some(_)) => match self.stated_size(awaited) {
                Some(size) => Some(self.slice.graph.number(size)),
                None => Some(self.substitute(summaries.get(&(callee, aspect))?, call)),
            },
        }
    }

    /// The whole of what a callee's term stands for at a call.
    pub fn substitute(&mut self, term: &Term, call: Op) -> Id {
        let module = self.slice.module;
        let mut arithmetic = |symbol: Symbol, a: &Term, b: &Term| {
            let operands: [Id; 2] = [a, b].map(|operand| self.substitute(operand, call));
            self.slice.graph.add(symbol, &operands)
        };
        match term {
            Term::Param(index) => self.value(module.operand(call, *index)).whole,
            Term::Result(index) => self.value(module.result(call, *index)).whole,
            Term::Int(number) => self.slice.graph.number(*number),
            Term::Dim(buffer, axis) => {
                let buffer = self.substitute(buffer, call);
                self.slice.graph.dim(buffer, *axis)
            }
            Term::Product(a, b) => arithmetic(Symbol::Product, a, b),
            Term::Sum(a, b) => arithmetic(Symbol::Sum, a, b),
            Term::Difference(a, b) => arithmetic(Symbol::Difference, a, b),
            Term::Quotient(a, b) => arithmetic(Symbol::Quotient, a, b),
            Term::Op { template, operands } => {
                let operands: List<Id> = operands.iter().map(|(operand, _)| self.substitute(operand, call)).collect();
                let value = sites::apply(&mut self.slice.graph, module, *template, &operands);
                self.slice.typed(value, module.type_of(module.result(*template, 0))).whole
            }
        }
    }
}
