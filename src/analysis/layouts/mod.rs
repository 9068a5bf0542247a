//! The layouts that parameters and results are known to have at run time.

use super::buffers::Summary;
use super::call_graph::CallGraph;
use super::joins::joins_among;
use super::refinement::{Refinement, widened, with_layout_of};
use super::summary::summarize;
use crate::dialect::Role;
use crate::ir::{Def, Few, Layout, List, Module, Op, OrderedMap, Type, Use, Value};

/// Per parameter and result, its declared type with a strictly more specific layout, if one is known.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct ProvenLayouts {
    pub params: List<Option<Type>>,
    pub results: Few<Option<Type>>,
}

/// Has an entry for each internal function, in the order of the text.
pub(crate) fn proven_layouts(module: &mut Module, graph: &CallGraph) -> Vec<(Op, ProvenLayouts)> {
    let internal = graph.functions().iter().copied().filter(|&function| graph.is_internal(function));
    if internal.clone().next().is_none() {
        return Vec::new();
    }
    let summaries = summarize(module, graph).summaries;
    let functions =
        internal.map(|function| (function, Boundary::new(module, &summaries[&function], function))).collect();
    let mut boundaries = Boundaries { graph, functions };
    let ops = module.ops_with_buffers(module.root());
    let joins = joins_among(module, &ops);
    let mut refinement = Refinement::new(module, &ops, &joins, |value| boundaries.feeds(module, value));
    for members in graph.components().iter().filter(|members| boundaries.is_uncalled(members)) {
        members.iter().for_each(|&function| assume_arguments(&mut refinement, module, function));
    }
    refinement.solve(module, |refinement, module, at, ty| {
        let ty = prefer_identity(module, ty);
        match module.role(at.op) {
            Role::Call => boundaries.pass_argument(refinement, module, at, ty),
            _ => boundaries.pass_result(refinement, module, at, ty),
        }
    });
    let proven = |&function: &Op| {
        let known_results = &boundaries.functions.get(&function)?.results;
        let known_params: List<_> = module.params(function).iter().map(|&param| refinement.refined(param)).collect();
        let (inputs, outputs) = module.signature(function);
        let (inputs, outputs) = (List::from_slice(inputs), List::from_slice(outputs));
        let params = inputs.into_iter().zip(known_params).map(|(ty, known)| narrowed(module, ty, known?)).collect();
        let results = outputs.into_iter().zip(known_results).map(|(ty, &known)| narrowed(module, ty, known?)).collect();
        Some((function, ProvenLayouts { params, results }))
    };
    graph.functions().iter().filter_map(proven).collect()
}

/// The signatures of the internal functions, through which types flow.
struct Boundaries<'a> {
    graph: &'a CallGraph,
    functions: OrderedMap<Op, Boundary>,
}

/// Every call looks here, so for most functions it holds no pointer.
struct Boundary {
    params: List<Value>,
    /// What the function is known to return so far.
    results: Few<Option<Type>>,
    /// Per parameter, the results that always are that parameter. Empty if no result is.
    returned_as: Vec<List<usize>>,
    /// Per result, whether it is one of those.
    is_argument: List<bool>,
}

impl Boundary {
    fn new(module: &Module, summary: &Summary, function: Op) -> Boundary {
        let (params, mut returned_as) = (List::from_slice(module.params(function)), Vec::new());
        for (index, origin) in summary.results.iter().enumerate() {
            if let Some(param) = origin.same_as {
                returned_as.resize(params.len(), List::new());
                returned_as[param].push(index);
            }
        }
        let mut is_argument = List::from_elem(false, module.signature(function).1.len());
        returned_as.iter().flatten().for_each(|&index: &usize| is_argument[index] = true);
        Boundary { params, results: Few::from_elem(None, is_argument.len()), returned_as, is_argument }
    }
}

impl Boundaries<'_> {
    fn feeds(&self, module: &Module, value: Value) -> bool {
        let function = match module.def(value) {
            Def::Result(op, _) => self.graph.callee(op),
            Def::Argument(block, _) => {
                Some(module.block_owner(block)).filter(|&owner| module.entry_block(owner, 0) == Some(block))
            }
        };
        function.is_some_and(|function| self.functions.contains_key(&function))
    }

    fn is_uncalled(&self, members: &[Op]) -> bool {
        members.iter().all(|&function| {
            self.functions.contains_key(&function)
                && self.graph.call_sites(function).iter().all(|&call| self.graph.is_recursive_call(call))
        })
    }

    fn pass_argument(&self, refinement: &mut Refinement, module: &mut Module, at: Use, ty: Type) {
        let Some(boundary) = self.graph.callee(at.op).and_then(|callee| self.functions.get(&callee)) else { return };
        refinement.widen(module, boundary.params[at.index()], ty);
        for &index in boundary.returned_as.get(at.index()).into_iter().flatten() {
            refinement.widen(module, module.result(at.op, index), ty);
        }
    }

    fn pass_result(&mut self, refinement: &mut Refinement, module: &mut Module, at: Use, ty: Type) {
        let function = module.block_owner(module.block_of(at.op));
        let Some(boundary) = self.functions.get_mut(&function) else { return };
        let (known, declared) = (&mut boundary.results[at.index()], module.type_of(module.used(at)));
        let is_argument = boundary.is_argument[at.index()];
        let mut joined = widened(module, *known, ty, declared);
        if !is_argument {
            // A later stage may return a copy instead.
            let copy = module.with_layout(ty, Layout::Identity);
            joined = widened(module, Some(joined), copy, declared);
        }
        if known.replace(joined) != Some(joined) && !is_argument {
            for &call in self.graph.call_sites(function) {
                refinement.widen(module, module.result(call, at.index()), joined);
            }
        }
    }
}

/// Without callers, a parameter that was a tensor is free to take the plain convention.
fn assume_arguments(refinement: &mut Refinement, module: &mut Module, function: Op) {
    for (index, param) in module.params(function).to_vec().into_iter().enumerate() {
        let was_tensor = module.param_has(function, index, crate::dialect::notes::TENSOR);
        let declared = module.type_of(param);
        let ty = if was_tensor { module.with_layout(declared, Layout::Identity) } else { declared };
        refinement.widen(module, param, ty);
    }
}

fn prefer_identity(module: &mut Module, ty: Type) -> Type {
    let identity = module.with_layout(ty, Layout::Identity);
    if module.always_casts(ty, identity) { identity } else { ty }
}

fn narrowed(module: &mut Module, declared: Type, known: Type) -> Option<Type> {
    let ty: Type = with_layout_of(module, declared, known);
    (module.always_casts(ty, declared) && !module.always_casts(declared, ty)).then_some(ty)
}

#[cfg(test)]
mod tests;
