//! Out-params for the external functions whose implementations follow. No cost decides, so that their authors can tell
//! the signature from the declaration.

use super::adapter::{self, Adapted, Application, Snippets};
use super::instance::{Datum, Instance};
use super::rules::RuleSet;
use super::slot::Slot;
use crate::analysis::call_graph::CallGraph;
use crate::diagnostic::{Diagnostic, DiagnosticKind};
use crate::dialect::function::TAKES_OUT_PARAMS;
use crate::ir::{DYNAMIC, Layout, List, Map, Module, Op};

/// Returns, by function, where its new parameters and results come from.
pub(crate) fn give_out_params(
    module: &mut Module,
    rules: &RuleSet,
    warnings: &mut Vec<Diagnostic>,
) -> Map<Op, Adapted> {
    let mut functions: Vec<Op> = module.function_types().into_keys().collect();
    functions.retain(|&function| module.is_external(function) && module.attr(function, TAKES_OUT_PARAMS).is_some());
    if functions.is_empty() {
        return Map::default();
    }
    functions.sort_by_key(|&function| module.span(function));
    let (graph, mut snippets) = (CallGraph::new(module), Snippets::default());
    let adapt = |function: Op| {
        let mut instances: Vec<Instance> = Vec::new();
        for (index, &ty) in module.signature(function).1.iter().enumerate() {
            let Some(memref) = module.memref(ty) else { continue };
            let reasons = [
                (graph.is_named_elsewhere(function), "the function's address is taken, or an unknown op names it"),
                (memref.shape.is_none() || memref.sizes().contains(&DYNAMIC), "only the function knows its size"),
                (memref.layout != Layout::Identity, "only the function knows its layout"),
            ];
            if let Some((_, why)) = reasons.into_iter().find(|&(holds, _)| holds) {
                let message = format!("result {index} stays a result: {why}");
                warnings.push(DiagnosticKind::ResultKept.warning(module.span(function), message));
                continue;
            }
            let sizes = Datum::List(memref.sizes().iter().copied().map(Datum::Number).collect());
            let (convention, slots) = (rules.built_in("out-param").clone(), List::from_elem(Slot::Result(index), 1));
            let mut arguments: Vec<Option<Datum>> = vec![None; convention.variables.len()];
            arguments[0] = Some(sizes);
            instances.push(Instance { convention, arguments, slots });
        }
        let applications: Vec<Application> =
            instances.iter().map(|instance| Application { instance, tied: None }).collect();
        (function, adapter::apply(module, function, graph.call_sites(function), &applications, true, &mut snippets))
    };
    functions.into_iter().map(adapt).collect()
}
