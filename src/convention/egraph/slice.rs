//! The e-graph of one function: its slots, and what its results are made from.

use egg::Id;

use super::aspect::{Aspect, Awaited};
use super::language::{Graph, Join};
use crate::analysis::call_graph::CallGraph;
use crate::convention::facts::Facts;
use crate::convention::rules::vocabulary::Symbol;
use crate::convention::slot::{Round, Slot};
use crate::dialect::flow::Incoming;
use crate::ir::{DYNAMIC, List, Map, Module, Op, Set, Type, Value};

pub(super) struct Slice<'a> {
    pub module: &'a Module,
    pub calls: &'a CallGraph,
    pub function: Op,
    pub facts: &'a Facts,
    pub param_types: &'a [Type],
    pub result_types: &'a [Type],
    pub graph: Graph,
    pub slots: Vec<(Slot, Id)>,
    /// Per result, if it is a memref or an index.
    pub results: Vec<Option<Returned>>,
    /// Joins that are not known to equal anything older.
    pub joins: Vec<Join>,
    /// What joins were found to equal. Kept only for explanations.
    pub resolved: Vec<(Join, Id)>,
    /// What is wanted of calls and has not been looked up in their callees' summaries.
    pub awaited: Vec<Awaited>,
    pub lowered: Map<Value, Lowered>,
    pub sized: Set<(Value, usize)>,
    /// Joins and calls are leaves at first, so that lowering meets no cycle. These fill them in.
    pub tasks: Vec<(Value, Option<usize>)>,
    pub incoming: Option<Incoming>,
    /// The nodes that lowering made, which the limits on saturation grow with.
    pub base_size: usize,
    /// The functions of the size algebra give nothing in this iteration.
    pub is_algebra_spent: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Lowered {
    pub value: Id,
    /// The buffer of a memref, and any other value itself.
    pub whole: Id,
    /// The length of the longest chain of arithmetic that ends here.
    pub height: u8,
}

pub(super) struct Returned {
    pub value: Id,
    pub whole: Id,
    /// None unless it is a ranked memref.
    pub sizes: Option<List<Id>>,
}

impl<'a> Slice<'a> {
    pub fn new(
        module: &'a Module,
        calls: &'a CallGraph,
        function: Op,
        facts: &'a Facts,
        is_explained: bool,
    ) -> Slice<'a> {
        let (param_types, result_types) = module.signature(function);
        let mut graph = Graph::default();
        if is_explained {
            graph.egg = graph.egg.with_explanations_enabled().without_explanation_length_optimization();
        }
        Slice {
            module,
            calls,
            function,
            facts,
            param_types,
            result_types,
            graph,
            slots: Vec::new(),
            results: Vec::new(),
            joins: Vec::new(),
            resolved: Vec::new(),
            awaited: Vec::new(),
            lowered: Map::default(),
            sized: Set::default(),
            tasks: Vec::new(),
            incoming: None,
            base_size: 0,
            is_algebra_spent: false,
        }
    }

    /// The slots of the rounds that need no values.
    pub fn add_early_slots(&mut self, round: Round) {
        if round == Round::Workers {
            return self.slots.push((Slot::Body, self.graph.add(Symbol::Body, &[])));
        }
        let params = self.facts.params.iter().enumerate().filter(|(_, param)| param.proven.is_some());
        for (index, _) in params {
            self.add_slot(Slot::ParamLayout(index), Symbol::ParamLayout, index, &[]);
        }
        let results = self.facts.results.iter().enumerate().filter(|(_, result)| result.proven.is_some());
        for (index, _) in results {
            self.add_slot(Slot::ResultLayout(index), Symbol::ResultLayout, index, &[]);
        }
    }

    pub fn add_slot(&mut self, slot: Slot, symbol: Symbol, index: usize, rest: &[Id]) {
        let mut children = List::from_slice(rest);
        children.insert(0, self.graph.number(index as i64));
        self.slots.push((slot, self.graph.add(symbol, &children)));
    }

    pub fn size_list(&mut self, sizes: Option<&[Id]>) -> Id {
        match sizes {
            Some(sizes) => self.graph.list(sizes),
            None => self.graph.add(Symbol::UnknownSizes, &[]),
        }
    }

    /// The sizes of a parameter: numbers where its type states them.
    pub fn param_sizes(&mut self, index: usize) -> Option<List<Id>> {
        let shape = self.module.shape(self.param_types[index])?;
        let size = |(axis, &size): (usize, &i64)| {
            if size != DYNAMIC {
                return self.graph.number(size);
            }
            let buffer = self.argument(index).whole;
            self.graph.dim(buffer, axis)
        };
        Some(shape.iter().enumerate().map(size).collect())
    }

    pub fn argument(&mut self, index: usize) -> Lowered {
        let position = self.graph.number(index as i64);
        let value = self.graph.add(Symbol::Arg, &[position]);
        self.typed(value, self.param_types[index])
    }

    pub fn typed(&mut self, value: Id, ty: Type) -> Lowered {
        let whole = if self.module.memref(ty).is_some() { self.graph.add(Symbol::Buffer, &[value]) } else { value };
        Lowered { value, whole, height: 0 }
    }

    /// The class for one aspect of the function's results, if it has that.
    pub fn class_of(&self, aspect: Aspect) -> Option<Id> {
        let returned = self.results[aspect.result].as_ref()?;
        aspect.axis.map_or(Some(returned.whole), |axis| returned.sizes.as_ref()?.get(axis).copied())
    }

    /// Whether the two are memrefs that differ at most in their sizes and layouts.
    pub fn holds_same_elements(&self, param: usize, result: usize) -> bool {
        let kind = |types: &[Type], index: usize| {
            let memref = self.module.memref(*types.get(index)?)?;
            Some((memref.element, memref.space, memref.shape.as_ref()?.len()))
        };
        kind(self.param_types, param).is_some_and(|param| Some(param) == kind(self.result_types, result))
    }

    /// By its class, the first result that is each buffer.
    pub fn first_results(&self) -> Map<Id, usize> {
        let results = self.results.iter().enumerate().rev();
        let buffers = results.filter(|&(index, _)| self.module.memref(self.result_types[index]).is_some());
        buffers.filter_map(|(index, returned)| Some((self.graph.egg.find(returned.as_ref()?.whole), index))).collect()
    }
}
