//! Runs the memory rewrites on a whole module whose conventions are chosen, and promotes temporaries.

use super::cleanup;
use super::coalesce::Coalescer;
use super::pack::{Packed, aligned_params};
use super::policy::Policy;
use super::pressure::Peaks;
use super::scratch::{Temporary, promote_temporaries};
use crate::analysis::bounds::Bounds;
use crate::analysis::buffers::{Buffers, Context, Origin};
use crate::analysis::call_graph::CallGraph;
use crate::analysis::summary::{Summary, of_body, update_callees_first};
use crate::cost::Arena;
use crate::dialect::notes;
use crate::edit::detach_result;
use crate::ir::{Map, Module, Op};

/// Coalesces callees first, since a function's temporaries are known only then. Returns, by function, those that
/// became its last parameters, and its arenas.
pub(crate) fn coalesce(
    module: &mut Module,
    graph: &CallGraph,
    policy: Policy,
) -> (Map<Op, Vec<Temporary>>, Map<Op, Vec<Arena>>) {
    let mut plans: Map<Op, Vec<Arena>> = Map::default();
    let (mut context, mut temporaries) = (Context::new(module, graph), Map::default());
    let mut peaks = Peaks::default();
    update_callees_first(module, graph, &mut context, |module, context, function| {
        let (summary, promoted) = coalesce_function(module, graph, context, policy, &mut peaks, function, &mut plans);
        context.read_grants(module, graph, function);
        if policy.packs && summary.pinned.contains(&true) && !graph.is_recursive(function) {
            let aligned = aligned_params(module, &Buffers::for_placement(module, graph, context, function));
            let pinned = aligned.into_iter().filter(|&(index, _)| summary.pinned[index]);
            context.alignments.extend(pinned.map(|(index, bytes)| ((function, index), bytes)));
        }
        temporaries.extend((!promoted.is_empty()).then_some((function, promoted)));
        keep_results_plain(module, graph, context, function, summary)
    });
    (temporaries, plans)
}

/// Callers that are not known own each tensor result, so one that may not be new is copied.
fn keep_results_plain(
    module: &mut Module,
    graph: &CallGraph,
    context: &Context,
    function: Op,
    summary: Summary,
) -> Summary {
    let is_lent = |origin: &Origin| !origin.mutable && (origin.foreign || !origin.params.is_empty());
    let must_copy = |&index: &usize| {
        !graph.is_internal(function)
            && notes::returns_tensor(module, function, index)
            && is_lent(&summary.results[index])
    };
    let lent: Vec<usize> = (0..summary.results.len()).filter(must_copy).collect();
    if lent.is_empty() {
        return summary;
    }
    lent.into_iter().for_each(|index| detach_result(module, function, index));
    of_body(module, &Buffers::new(module, graph, context, function))
}

fn coalesce_function(
    module: &mut Module,
    graph: &CallGraph,
    context: &Context,
    policy: Policy,
    peaks: &mut Peaks,
    function: Op,
    plans: &mut Map<Op, Vec<Arena>>,
) -> (Summary, Vec<Temporary>) {
    let supplied: Option<&str> = module.str_attr(function, notes::TEMPORARIES);
    let (is_supplied, packs) = (supplied.is_some(), policy.packs || supplied == Some("workspace"));
    let mut coalescer = Coalescer::new(module, graph, context, policy, function);
    let mut bounds: Bounds = if packs { coalescer.bounds() } else { Bounds::default() };
    coalescer.remove_copies();
    coalescer.share(peaks);
    let Packed { arenas, sizes, .. } =
        if packs { coalescer.pack(&mut bounds, peaks, is_supplied) } else { Packed::default() };
    plans.extend((!arenas.is_empty()).then_some((function, arenas)));
    coalescer.hoist();
    peaks.insert(function, if is_supplied { 0.0 } else { coalescer.peak(peaks) });
    let buffers = coalescer.into_buffers();
    if !is_supplied {
        return (of_body(module, &buffers), Vec::new());
    }
    let (summary, promoted) = promote_temporaries(module, &buffers, &bounds.formulas, &sizes);
    // The sizes of the allocations are no longer needed.
    if promoted.iter().any(|temporary| module.element_count(module.type_of(temporary.buffer)).is_none()) {
        cleanup::function(module, function);
    }
    (summary, promoted)
}
