//! mlir-opt's two passes on signatures: the same engine, with fewer rules and a forced choice.

use super::choice::{Choice, Facts, Offer, ParamFacts, ResultFacts, Slot, Term};
use super::egraph::{Saturator, Slots};
use super::emit::{Convention, ResultPlan};
use super::rules::RuleSet;
use crate::analysis::buffers::Context;
use crate::analysis::call_graph::CallGraph;
use crate::diagnostic::{Diagnostic, DiagnosticKind, Result};
use crate::dialect::function::Side;
use crate::dialect::{Role, View};
use crate::ir::{AttrKind, DYNAMIC, Layout, Mask, Module, Op, Strided, Type};

/// The options of `buffer-results-to-out-params`.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct OutParamOptions {
    pub modify_public_functions: bool,
    pub modify_external_functions: bool,
    pub hoist_static_allocs: bool,
    pub hoist_dynamic_allocs: bool,
    pub add_result_attr: bool,
}

/// The offers for each function whose signature the pass may change, callees first.
fn offers(module: &Module, graph: &CallGraph, rules: &RuleSet, modifies_public: bool) -> Vec<(Op, Slots)> {
    let may_change = |function: Op| {
        let is_visible = modifies_public || module.is_private(function);
        is_visible && !graph.is_named_elsewhere(function) && !module.is_verbatim(function)
    };
    let facts = |&function: &Op| Facts {
        is_changeable: may_change(function) && !module.is_external(function),
        params: vec![ParamFacts::default(); module.signature(function).0.len()],
        results: vec![ResultFacts::default(); module.signature(function).1.len()],
        ..Facts::default()
    };
    let (mut saturator, mut offers) = (Saturator::new(rules), Vec::new());
    for component in graph.components() {
        let slots = saturator.component(module, graph, component, &component.iter().map(facts).collect::<Vec<_>>());
        offers.extend(component.iter().copied().zip(slots).filter(|&(function, _)| may_change(function)));
    }
    offers
}

fn offered(slots: &Slots, index: usize) -> impl Iterator<Item = &Choice> {
    let offers: &[Offer] =
        slots.iter().find(|(slot, _)| *slot == Slot::Result(index)).map_or(&[], |(_, offers)| offers);
    offers.iter().map(|offer| &offer.choice)
}

fn emit(module: &mut Module, graph: &CallGraph, context: &mut Context, function: Op, choices: Vec<Choice>) {
    let results = choices.into_iter().map(ResultPlan::of).collect();
    let convention = Convention {
        function,
        kept_params: Mask::from_elem(true, module.signature(function).0.len()),
        results,
        is_recorded: false,
    };
    if convention.changes_anything() {
        convention.emit(module, graph, context);
    }
}

/// `drop-equivalent-buffer-results`.
pub(crate) fn drop_equivalent_results(module: &mut Module, rules: &RuleSet, modifies_public: bool) {
    let (graph, mut context) = (CallGraph::new(module), Context::default());
    for (function, slots) in offers(module, &graph, rules, modifies_public) {
        let choice = |index: usize| {
            offered(&slots, index)
                .find(|choice| matches!(choice, Choice::AsArgument(_)))
                .cloned()
                .unwrap_or(Choice::Plain)
        };
        let choices: Vec<Choice> = (0..module.signature(function).1.len()).map(choice).collect();
        let casts: Vec<Op> = module
            .returns(function)
            .iter()
            .flat_map(|&exit| module.operands(exit))
            .filter_map(|&value| module.defining_op(value))
            .collect();
        emit(module, &graph, &mut context, function, choices);
        erase_unused_casts(module, casts);
    }
}

fn erase_unused_casts(module: &mut Module, mut pending: Vec<Op>) {
    while let Some(op) = pending.pop() {
        if !module.is_erased(op)
            && module.role(op) == Role::View(View::Cast)
            && module.uses(module.result(op, 0)).is_empty()
        {
            pending.extend(module.defining_op(module.operand(op, 0)));
            module.erase(op);
        }
    }
}

/// `buffer-results-to-out-params`. Returns a warning for each result that has to stay.
pub(crate) fn results_to_out_params(module: &mut Module, rules: &RuleSet, options: OutParamOptions) -> Vec<Diagnostic> {
    let (graph, mut context) = (CallGraph::new(module), Context::default());
    let (mut planned, mut warnings) = (Vec::new(), Vec::new());
    for (function, slots) in offers(module, &graph, rules, options.modify_public_functions) {
        let choice = |index: usize| {
            out_param(module, &graph, function, &slots, index).unwrap_or_else(|warning| {
                warnings.push(warning);
                Choice::Plain
            })
        };
        if options.modify_external_functions || !module.is_external(function) {
            planned.push((function, (0..module.signature(function).1.len()).map(choice).collect()));
        }
    }
    for (function, choices) in planned {
        let first = module.signature(function).0.len();
        emit(module, &graph, &mut context, function, choices);
        let added = first..module.signature(function).0.len();
        let mark = options.add_result_attr.then(|| module.intern_attr(AttrKind::Unit));
        module.set_signature_attr_at(
            function,
            Side::Params,
            "bufferize.result",
            added.clone().map(|param| (param, mark)),
        );
        for param in added {
            // As in mlir-opt, callers ask for no alignment but that of the allocation they take over.
            let alignment = hoist_allocs(module, function, param, options);
            for &call in graph.call_sites(function) {
                let Some(alloc) = module.defining_op(module.strip_casts(module.operand(call, param))) else { continue };
                module.remove_attr(alloc, "alignment");
                alignment.into_iter().for_each(|alignment| module.set_int_attr(alloc, "alignment", alignment));
            }
        }
    }
    warnings
}

fn out_param(module: &Module, graph: &CallGraph, function: Op, slots: &Slots, index: usize) -> Result<Choice> {
    let ty: Type = module.signature(function).1[index];
    let stays = |why: &str| {
        DiagnosticKind::ResultKept.warning(module.span(function), format!("result {index} stays a result: {why}"))
    };
    let Some(memref) = module.memref(ty).filter(|memref| memref.shape.is_some()) else { return Ok(Choice::Plain) };
    if memref.layout != Layout::Identity && module.strided(memref) != Some(Strided::dynamic(memref.sizes().len())) {
        let help = "bufferize with function-boundary-type-conversion=identity-layout-map";
        return Err(stays("no caller can allocate its layout").with_help(help));
    }
    let sizes = if !memref.sizes().contains(&DYNAMIC) || graph.call_sites(function).is_empty() {
        memref.sizes().iter().map(|&size| Term::Int(size)).collect()
    } else {
        let computed = offered(slots, index).find_map(|choice| match choice {
            Choice::OutParam { sizes, is_bound: false, .. } => Some(sizes.clone()),
            _ => None,
        });
        computed.ok_or_else(|| stays("its callers cannot compute its size from their operands"))?
    };
    Ok(Choice::OutParam { sizes, is_bound: false, layout: Some(ty) })
}

/// Builds a result in its out-param where it is an allocation. Returns the alignment that the
/// out-param then needs.
fn hoist_allocs(module: &mut Module, function: Op, param: usize, options: OutParamOptions) -> Option<i64> {
    let place = *module.params(function).get(param)?;
    let copies: Vec<Op> = module.uses(place).iter().map(|at| at.op).collect();
    let is_shared = copies.iter().all(|&copy| module.operand(copy, 0) == module.operand(copies[0], 0));
    let hoistable = |&copy: &Op| {
        let buffer = module.operand(copy, 0);
        let alloc = module.defining_op(buffer).filter(|&op| module.role(op) == Role::Alloc)?;
        let is_static = module.operands(alloc).is_empty();
        let is_wanted = if is_static { options.hoist_static_allocs } else { options.hoist_dynamic_allocs };
        // Elsewhere, an earlier run of the allocation or the buffer of another return may be live too.
        let is_alone = module.block_of(alloc) == module.block_of(copy)
            || is_shared && Some(module.block_of(alloc)) == module.entry_block(function, 0);
        (is_wanted && is_alone && module.type_of(buffer) == module.type_of(place)).then_some((copy, alloc))
    };
    let hoisted: Vec<(Op, Op)> = copies.iter().filter_map(hoistable).collect();
    let alignment = hoisted.iter().filter_map(|&(_, alloc)| module.int_attr(alloc, "alignment")).max();
    for (copy, alloc) in hoisted {
        module.erase(copy);
        if !module.is_erased(alloc) {
            module.replace_uses(module.result(alloc, 0), place);
            module.erase(alloc);
        }
    }
    alignment
}
