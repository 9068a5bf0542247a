//! What a call does to its operands, and where its results come from.

use smallvec::smallvec;

use super::buffers::{BaseId, Buffers, Context, Kind, Sharing};
pub(crate) use super::buffers::{Origin, Summary};
use super::call_graph::CallGraph;
use super::timeline::{Interval, Time};
use crate::dialect::effects::Access;
use crate::dialect::{Allocator, notes};
use crate::ir::{Few, List, Map, Module, Op, OrderedSet, Set, Type, Value};

/// What is known of every function.
pub(crate) fn summarize(module: &Module, graph: &CallGraph) -> Context {
    let mut context: Context = Context::new(module, graph);
    graph.components().iter().for_each(|component| summarize_component(module, graph, &mut context, component));
    context
}

/// Brings the summaries of one component of the call graph up to date; its callees' must be.
fn summarize_component(module: &Module, graph: &CallGraph, context: &mut Context, component: &[Op]) {
    if let &[function] = component
        && !graph.is_recursive(function)
    {
        let summary = match module.is_external(function) {
            true => of_external(module, function),
            false => of_body(module, &Buffers::new(module, graph, context, function)),
        };
        context.summaries.insert(function, summary);
        return;
    }
    for &function in component {
        context.summaries.insert(function, of_nothing(module, function));
    }
    let mut pending: OrderedSet<Op> = component.iter().copied().collect();
    while let Some(function) = pending.pop() {
        let found = of_body(module, &Buffers::new(module, graph, context, function));
        if context.summaries.get_mut(&function).is_some_and(|summary| widen(summary, &found)) {
            let sites = graph.call_sites(function).iter().filter(|&&call| graph.is_recursive_call(call));
            pending.extend(sites.filter_map(|&call| graph.caller(call)));
            if graph.is_named_elsewhere(function) {
                pending.extend(component);
            }
        }
    }
}

/// Lets `rewrite` change each function that has a body, when its callees' summaries are final. It
/// returns the function's new summary.
pub(crate) fn update_callees_first(
    module: &mut Module,
    graph: &CallGraph,
    context: &mut Context,
    mut rewrite: impl FnMut(&mut Module, &mut Context, Op) -> Summary,
) {
    for component in graph.components() {
        let first = component[0];
        if module.is_external(first) {
            summarize_component(module, graph, context, component);
        } else if graph.is_recursive(first) {
            summarize_component(module, graph, context, component);
            component.iter().for_each(|&function| _ = rewrite(module, context, function));
            summarize_component(module, graph, context, component);
        } else {
            let summary = rewrite(module, context, first);
            context.summaries.insert(first, summary);
        }
    }
}

/// The optimistic start for a recursive function. Its parameters are never shared.
fn of_nothing(module: &Module, function: Op) -> Summary {
    let (params, results) = module.signature(function);
    Summary {
        params: smallvec![Access::NONE; params.len()],
        pinned: smallvec![false; params.len()],
        results: smallvec![Origin::default(); results.len()],
        ..Summary::default()
    }
}

fn widen(summary: &mut Summary, found: &Summary) -> bool {
    let is_freeing_more: bool =
        std::mem::replace(&mut summary.always_freed, found.always_freed.clone()) != found.always_freed;
    summary.include(found) || is_freeing_more
}

fn of_external(module: &Module, function: Op) -> Summary {
    let mut summary = Summary { touches_shared: true, ..of_nothing(module, function) };
    let (params, results) = module.signature(function);
    let is_buffer = |ty| module.memref(ty).is_some() || module.is_tensor_type(ty);
    let buffers: Few<usize> = (0..params.len()).filter(|&index| is_buffer(params[index])).collect();
    for &index in &buffers {
        if module.param_has(function, index, notes::UNDEFINED) {
            summary.params[index] = Access::OVERWRITE;
            summary.pinned[index] = module.param_has(function, index, "llvm.align");
            continue;
        }
        let was_tensor: bool = module.param_has(function, index, notes::TENSOR);
        let is_read_only: bool = was_tensor && !module.param_has(function, index, notes::WRITABLE);
        let lasts: bool = !module.param_has(function, index, "llvm.nocapture");
        summary.params[index] = Access { lasts, ..if is_read_only { Access::READ } else { Access::UPDATE } };
        // The function may rely on how a memref is aligned.
        summary.pinned[index] = lasts || !was_tensor;
    }
    for index in (0..results.len()).filter(|&index| is_buffer(results[index])) {
        summary.results[index] = match notes::returns_tensor(module, function, index) {
            true => Origin::allocated(Allocator::Heap, 0),
            false => Origin { params: buffers.clone(), ..Origin::unknown() },
        };
    }
    summary
}

pub(crate) fn of_body(module: &Module, buffers: &Buffers) -> Summary {
    with_scratch(module, buffers, &[])
}

/// The summary that the function will have once these allocations are its last parameters.
pub(crate) fn with_scratch(module: &Module, buffers: &Buffers, scratch: &[Value]) -> Summary {
    let mut summary = Summary { sharing: sharing(module, buffers, scratch), ..without_sharing(module, buffers) };
    summary.params.extend(scratch.iter().map(|_| Access::OVERWRITE));
    summary.pinned.extend(scratch.iter().map(|_| false));
    summary
}

pub(crate) fn without_sharing(module: &Module, buffers: &Buffers) -> Summary {
    let function = buffers.timeline.function;
    let mut summary = Summary { touches_shared: buffers.touches_shared, ..of_nothing(module, function) };
    let mut accesses = vec![Access::NONE; buffers.bases.len()];
    let is_outside = |base: BaseId| buffers.base(base).origin.mutable || !buffers.base(base).origin.params.is_empty();
    for group in buffers
        .ids()
        .filter(|&id| buffers.group_id(id) == id && (buffers.family(id).has_outsider || buffers.group(id).is_shared))
    {
        for touch in buffers.all_touches(group) {
            let base = touch.at().and_then(|at| buffers.base_of(module.used(at))).filter(|&base| is_outside(base));
            if let Some(base) = base {
                accesses[base as usize] = accesses[base as usize].or(buffers.access(module, touch));
            }
        }
    }
    for (base, access) in buffers.bases.iter().zip(accesses) {
        summary.touches_shared |= base.origin.mutable && access.touches();
        base.origin.params.iter().for_each(|&param| summary.params[param] = summary.params[param].or(access));
    }
    for (index, &param) in module.params(function).iter().enumerate() {
        let family = buffers.base_of(param).map(|base| buffers.family(base)).unwrap_or_default();
        summary.pinned[index] = family.is_pinned;
        summary.params[index].lasts |= family.is_exposed;
        let entry = module.defining_block(param);
        let is_freed = summary.params[index].frees
            && module.uses(param).iter().any(|&at| module.block_of(at.op) == entry && buffers.always_frees(module, at));
        summary.always_freed.extend(is_freed.then_some(index));
        if buffers.context.grant(param).undefined && !summary.params[index].escapes && !family.is_exposed {
            summary.params[index] = Access::OVERWRITE;
        }
    }
    for exit in module.returns(function) {
        include_return(module, buffers, exit, &mut summary.results);
    }
    summary
}

fn include_return(module: &Module, buffers: &Buffers, exit: Op, results: &mut [Origin]) {
    let views =
        || module.operands(exit).iter().enumerate().filter_map(|(index, &value)| Some((index, buffers.view(value)?)));
    let mut fresh_by_group: Map<BaseId, List<usize>> = Map::default();
    for (index, (base, _)) in views().filter(|&(_, (base, _))| buffers.base(base).origin.fresh) {
        fresh_by_group.entry(buffers.group_id(base)).or_default().push(index);
    }
    for (index, (base, cover)) in views() {
        let mut origin = buffers.origin_through(base, cover);
        if origin.fresh {
            origin.exposed |= buffers.family(base).is_exposed;
            origin.siblings =
                fresh_by_group[&buffers.group_id(base)].iter().copied().filter(|&other| other != index).collect();
        }
        results[index].include(&origin);
    }
}

fn sharing(module: &Module, buffers: &Buffers, scratch: &[Value]) -> Sharing {
    let function: Op = buffers.timeline.function;
    let given = module.params(function);
    let params: Vec<Value> = given.iter().chain(scratch).copied().collect();
    // A parameter that moves into a join lives on under other names, as does one that is returned.
    let bases: Vec<Option<BaseId>> = params
        .iter()
        .enumerate()
        .map(|(index, &param)| {
            let base = buffers.base_of(param).filter(|_| !module.param_has(function, index, "llvm.noalias"));
            base.filter(|&base| !buffers.group(base).is_shared && !buffers.family(base).is_pinned)
        })
        .collect();
    let lifetime = |base: BaseId| {
        let touched = buffers.lifetime(module, base).unwrap_or(Interval { start: Time::MAX, end: 0 });
        if buffers.group(base).flows { Interval { end: Time::MAX, ..touched } } else { touched }
    };
    let lifetimes = bases.iter().map(|base| base.map(lifetime)).collect();
    let mut sharing = Sharing { lifetimes, ..Sharing::default() };
    let is_output = |index: usize| index >= given.len() || buffers.context.grant(params[index]).undefined;
    let outputs = bases.iter().enumerate().filter(|&(index, _)| is_output(index));
    for (output, base) in outputs.filter_map(|(index, base)| Some((index, (*base)?))) {
        let Some(first) = buffers.all_touches(base).next() else { continue };
        let tied = buffers.context.grant(params[output]).tied;
        let candidates = buffers.overlay_candidates(module, first.op, first.at());
        for input in candidates.chain(tied).filter_map(|value| buffers.base_of(value)) {
            if let Kind::Param(index) = buffers.base(input).kind
                && bases[index].is_some()
                && !buffers.group(input).flows
                && !sharing.allows(index, output)
                && precedes(module, buffers, input, base)
            {
                sharing.overlaid.push((output as u32, index as u32));
            }
        }
    }
    sharing.partners = pair_off(&sharing, &module.types_of(&params), is_output);
    sharing
}

/// Gives each output, in the order of time, the input of its type that ended last and is still free.
fn pair_off(sharing: &Sharing, types: &[Type], is_output: impl Fn(usize) -> bool) -> Map<usize, usize> {
    let overlaid: Set<usize> = sharing.overlaid.iter().map(|&(_, input)| input as usize).collect();
    let event = |index: usize| {
        let lifetime: Interval = sharing.lifetimes[index].filter(|_| !overlaid.contains(&index))?;
        Some((if is_output(index) { lifetime.start } else { lifetime.end }, !is_output(index), index))
    };
    let mut events: Vec<(Time, bool, usize)> = (0..types.len()).filter_map(event).collect();
    events.sort_unstable();
    let (mut ended, mut partners) = (Map::<Type, List<usize>>::default(), Map::default());
    for (_, is_input, index) in events {
        let free: &mut List<usize> = ended.entry(types[index]).or_default();
        if is_input {
            free.push(index);
        } else {
            partners.extend(free.pop().map(|input| (index, input)));
        }
    }
    partners
}

/// Whether, on every path, `input` is last touched no later than `output` is first.
pub(crate) fn precedes(module: &Module, buffers: &Buffers, input: BaseId, output: BaseId) -> bool {
    let end = buffers.release(module, input).unwrap_or(0);
    buffers.group_id(input) != buffers.group_id(output)
        && buffers.every_touch(output, 0..=end, |touch| {
            !buffers.is_touched_from(module, input, touch.op, buffers.timeline.of(touch.op).end)
                && buffers.overlays(module, touch.op, input, output, |a, b| buffers.are_in_order(module, a, b))
        })
}
