//! mlir-opt's two passes on signatures: the same engine, with fewer rules and a forced choice.

use super::adapter::{self, Application, Snippets};
use super::egraph::{Saturator, Slots};
use super::facts::{Facts, ParamFacts, ResultFacts};
use super::instance::{Datum, Instance};
use super::rules::RuleSet;
use super::slot::Slot;
use crate::analysis::call_graph::CallGraph;
use crate::diagnostic::{Diagnostic, DiagnosticKind, Result};
use crate::dialect::function::Side;
use crate::dialect::{Role, View};
use crate::ir::{AttrKind, DYNAMIC, Layout, List, Module, Op, Strided, Type};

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

/// The built-in convention of this label, if it is offered for the result.
fn offered<'s>(slots: &'s Slots, index: usize, label: &str) -> Option<&'s Instance> {
    let (_, offers) = &slots[slots.binary_search_by_key(&Slot::Result(index), |&(slot, _)| slot).ok()?];
    offers
        .iter()
        .map(|offer| &offer.instance)
        .find(|it| it.convention.is_built_in && it.convention.label.starts_with(label))
}

fn apply<'i>(module: &mut Module, graph: &CallGraph, function: Op, instances: impl Iterator<Item = &'i Instance>) {
    let applications: Vec<Application> = instances.map(|instance| Application { instance, tied: None }).collect();
    adapter::apply(module, function, graph.call_sites(function), &applications, false, &mut Snippets::default());
}

/// `drop-equivalent-buffer-results`.
pub(crate) fn drop_equivalent_results(module: &mut Module, rules: &RuleSet, modifies_public: bool) {
    let graph = CallGraph::new(module);
    for (function, slots) in offers(module, &graph, rules, modifies_public) {
        let dropped = (0..module.signature(function).1.len()).filter_map(|index| offered(&slots, index, "as-argument"));
        let casts: Vec<Op> = module
            .returns(function)
            .iter()
            .flat_map(|&exit| module.operands(exit))
            .filter_map(|&value| module.defining_op(value))
            .collect();
        apply(module, &graph, function, dropped);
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
    let graph = CallGraph::new(module);
    let (mut planned, mut warnings) = (Vec::new(), Vec::new());
    for (function, slots) in offers(module, &graph, rules, options.modify_public_functions) {
        let choice = |index: usize| {
            out_param(module, &graph, rules, function, &slots, index).map_err(|warning| warnings.push(warning)).ok()?
        };
        if rules.offers("out-param") && (options.modify_external_functions || !module.is_external(function)) {
            planned.push((
                function,
                (0..module.signature(function).1.len()).filter_map(choice).collect::<Vec<Instance>>(),
            ));
        }
    }
    for (function, choices) in planned {
        let first = module.signature(function).0.len();
        apply(module, &graph, function, choices.iter());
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

fn out_param(
    module: &Module,
    graph: &CallGraph,
    rules: &RuleSet,
    function: Op,
    slots: &Slots,
    index: usize,
) -> Result<Option<Instance>> {
    let ty: Type = module.signature(function).1[index];
    let stays = |why: &str| {
        DiagnosticKind::ResultKept.warning(module.span(function), format!("result {index} stays a result: {why}"))
    };
    let Some(memref) = module.memref(ty).filter(|memref| memref.shape.is_some()) else { return Ok(None) };
    if memref.layout != Layout::Identity && module.strided(memref) != Some(Strided::dynamic(memref.sizes().len())) {
        let help = "bufferize with function-boundary-type-conversion=identity-layout-map";
        return Err(stays("no caller can allocate its layout").with_help(help));
    }
    let sizes = if !memref.sizes().contains(&DYNAMIC) || graph.call_sites(function).is_empty() {
        Datum::List(memref.sizes().iter().copied().map(Datum::Number).collect())
    } else {
        let computed: Option<Datum> =
            offered(slots, index, "out-param").and_then(|instance| instance.arguments[0].clone());
        computed.ok_or_else(|| stays("its callers cannot compute its size from their operands"))?
    };
    let (convention, arguments) = (rules.built_in("out-slice").clone(), vec![Some(sizes), Some(Datum::Type(ty))]);
    Ok(Some(Instance { convention, arguments, slots: List::from_elem(Slot::Result(index), 1) }))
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
