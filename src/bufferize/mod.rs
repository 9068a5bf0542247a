//! From tensors to memrefs: One-Shot analysis, then the rewrite, one function at a time and
//! callees first.

mod aliases;
mod analysis;
mod annotate;
mod body;
mod borrowed;
mod boundary;
mod conflicts;
mod context;
mod destinations;
mod empty;
mod facts;
mod graph;
mod indices;
mod intervals;
mod loops;
mod numbered;
mod options;
mod outcome;
mod plan;
mod prepare;
mod provenance;
mod quantized;
mod restricted;
mod rewrite;
mod signatures;
mod spaces;
mod state;
mod summary;
mod tiles;
mod untouched;

use analysis::Analysis;
use context::Context;
pub(crate) use empty::eliminate_empty_tensors;
pub(crate) use options::{Heuristic, LayoutChoice, Options};
pub(crate) use outcome::{InsertedCopy, Outcome, Reason};
use signatures::Summary;
pub(crate) use tiles::merge_equal_tiles;

use crate::diagnostic::{Diagnostic, DiagnosticKind, Result};
use crate::dialect::form::Contents;
use crate::dialect::lowering::Lowering;
use crate::dialect::tensors::Behaviour;
use crate::ir::{Map, Module, Op, OrderedSet, Set};

/// Decides which operands keep their buffer, and rewrites the module to memrefs.
pub(crate) fn run(module: &mut Module, options: &Options) -> Result<Outcome> {
    let mut outcome = Outcome::default();
    let stores_integers = quantized::store_as_integers(module, options);
    let state = state::lower_globals(module, options, stores_integers);
    if options.conventions {
        provenance::note_tensors(module);
    }
    let mut context = Context::new(module, options, stores_integers, &mut outcome.warnings);
    context.state = state;
    context.spaces = spaces::of_signatures(module, &context);
    let mut components = context.calls.components().to_vec();
    components.push([module.root()][..].into());
    let mut to = Lowering::new(module, options.buffer_alignment, !options.conventions);
    let (mut wary, mut reported, mut counters) = (Set::default(), Set::default(), annotate::Counters::default());
    for mut members in components {
        members.retain(|member| !context.untouched.contains(member));
        assume_summaries(to.module, &mut context, &members, &mut wary);
        for &member in &members {
            if options.conventions && member != to.module.root() {
                tiles::merge_in_function(to.module, &context, member);
            }
            prepare::prepare(to.module, options, member);
            restricted::build_in_destinations(to.module, &context, member);
        }
        let mut analyses = analyse(to.module, &mut context, &members)?;
        analyses.iter_mut().for_each(|analysis| outcome.warnings.append(&mut analysis.warnings));
        if options.test_analysis_only {
            for (analysis, member) in analyses.iter().zip(&members) {
                analysis.annotate(
                    to.module,
                    context.summaries.get(member).filter(|_| !wary.contains(member)),
                    &mut counters,
                );
            }
        } else {
            for analysis in &analyses {
                report_leftovers(to.module, &context, analysis, &mut reported, &mut outcome.warnings)?;
            }
            convert(&mut to, &context, &mut analyses, &mut outcome)?;
        }
    }
    Ok(outcome)
}

/// mlir-opt assumes the worst of a function that is external, recursive, or calls a recursive one.
/// `wary` gathers the last two kinds.
fn assume_summaries(module: &Module, context: &mut Context, members: &[Op], wary: &mut Set<Op>) {
    for &function in members.iter().filter(|&&member| member != module.root()) {
        let calls = &context.calls;
        let calls_wary = calls
            .calls_in(function)
            .iter()
            .any(|&call| calls.callee(call).is_some_and(|callee| wary.contains(&callee)));
        if !context.options.conventions && (calls.is_recursive(function) || calls_wary) {
            wary.insert(function);
        }
        if context.may_convert(function) {
            let is_wary = wary.contains(&function) || !context.options.conventions && module.is_external(function);
            context.summaries.insert(function, Summary::assumed(module, context, function, is_wary));
        }
    }
}

/// Analyses mutually recursive functions until their summaries account for each other.
fn analyse<'o>(module: &Module, context: &mut Context<'o>, members: &[Op]) -> Result<Vec<Analysis<'o>>> {
    let mut analyses: Map<Op, Analysis> = Map::default();
    let mut pending: OrderedSet<Op> = members.iter().copied().collect();
    while let Some(function) = pending.pop() {
        let mut analysis = Analysis::new(module, context, function)?;
        refuse_shared_memrefs(module, &analysis)?;
        if let Some(mut summary) = context.summaries.get(&function).cloned() {
            let is_plain = context.has_plain_convention(function);
            if is_plain {
                analysis.make_results_fresh(module);
            }
            analysis.summarize(module, &mut summary, is_plain);
            if summary != context.summaries[&function] {
                let calls =
                    context.calls.call_sites(function).iter().filter(|&&call| context.calls.is_recursive_call(call));
                pending.extend(calls.filter_map(|&call| context.calls.caller(call)));
                context.summaries.insert(function, summary);
            }
        }
        analyses.insert(function, analysis);
    }
    Ok(members.iter().filter_map(|member| analyses.remove(member)).collect())
}

/// The default pipeline takes such a tensor to be read-only, where mlir-opt gives up.
fn refuse_shared_memrefs(module: &Module, analysis: &Analysis) -> Result<()> {
    let graph = &analysis.graph;
    for tensor in graph.tensors.iter().filter(|tensor| !analysis.options.conventions && !tensor.is_argument) {
        if let Behaviour::Computes(form) = graph.nodes[tensor.place].behaviour
            && let Contents::Borrowed { unique: false, .. } = (form.contents)(module, graph.op(tensor.place))
            && !module.uses(tensor.value).is_empty()
        {
            let message = "to_tensor ops without `restrict` are not supported by One-Shot Analysis";
            return Err(DiagnosticKind::NotBufferized.error(module.span(graph.op(tensor.place)), message).with_help(
                "add `restrict` if no other tensor stands for this memref, or run bufsat without pass flags",
            ));
        }
    }
    Ok(())
}

/// Warns of each op that keeps its tensors and whose name is not yet `reported`, or refuses it.
fn report_leftovers(
    module: &Module,
    context: &Context,
    analysis: &Analysis,
    reported: &mut Set<String>,
    warnings: &mut Vec<Diagnostic>,
) -> Result<()> {
    let graph = &analysis.graph;
    let users = graph.operands.iter().map(|operand| operand.place);
    let makers = graph.tensors.ids().filter(|&id| graph.tensors[id].is_opaque).map(|id| analysis.definer(id));
    let mut places: Vec<_> =
        users.chain(makers).filter(|&place| matches!(graph.nodes[place].behaviour, Behaviour::Unknown)).collect();
    places.sort_unstable();
    for place in places.into_iter().filter(|&place| !context.is_left_out(module, graph.op(place))) {
        let (op, node) = (graph.op(place), &graph.nodes[place]);
        let (name, span) = (module.op_name(op), module.span(op));
        let names_tensors = !(node.operands.is_empty() && node.results.is_empty());
        if names_tensors && !context.options.allow_unknown_ops && !module.stays_on_tensors(op) {
            let error = DiagnosticKind::NotBufferized.error(span, format!("op was not bufferized: `{name}`"));
            return Err(error.with_help(
                "add `allow-unknown-ops` to the options of one-shot-bufferize, or describe the op with `--ops`",
            ));
        }
        if reported.insert(name.to_owned()) {
            warnings.push(DiagnosticKind::NotBufferized.warning(span, format!("`{name}` keeps its tensors")));
        }
    }
    Ok(())
}

fn convert(to: &mut Lowering, context: &Context, analyses: &mut [Analysis], outcome: &mut Outcome) -> Result<()> {
    let options = context.options;
    let functions: Vec<Op> =
        analyses.iter().map(|analysis| analysis.graph.op(0)).filter(|&op| context.has_boundary(op)).collect();
    functions.iter().try_for_each(|&function| context.convert_signature(to.module, function))?;
    for analysis in analyses {
        if !options.conventions && !options.copy_before_write {
            analysis.confine_feeds();
        }
        rewrite::rewrite(to, context, analysis, outcome)?;
    }
    if !options.conventions && options.function_boundary_type_conversion == LayoutChoice::Infer {
        for &function in functions.iter().filter(|&&function| !context.calls.is_recursive(function)) {
            context.infer_result_types(to.module, function);
        }
    }
    Ok(())
}
