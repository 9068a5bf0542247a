//! `buffer-deallocation-simplification`: settles the comparisons of addresses that the text decides.
//!
//! Views of one base are the same allocation. A new allocation differs from every memref that was defined before it,
//! so it can be hidden only behind a later base, such as a join or the result of a call.

use super::op::{Dealloc, any, replace};
use crate::analysis::buffers::{Base, BaseId, Buffers, Context};
use crate::analysis::call_graph::CallGraph;
use crate::analysis::summary::summarize;
use crate::analysis::timeline::Time;
use crate::dialect::Role;
use crate::ir::{Module, Op, OrderedMap, Value};

/// The operands of one op that are views of one base.
#[derive(Default)]
struct Class {
    owned: Vec<(Value, Value)>,
    /// Positions among the retained memrefs.
    retained: Vec<usize>,
}

pub(in crate::passes) fn simplify(module: &mut Module) {
    let graph = CallGraph::new(module);
    let context: Context = summarize(module, &graph);
    for &function in graph.functions() {
        if module.is_external(function) {
            continue;
        }
        let buffers = Buffers::new(module, &graph, &context, function);
        // Before any edit, since the timeline knows no new op.
        let defined = |base: &Base| buffers.timeline.defined_at(module, base.value);
        let times: Vec<Time> = std::iter::once(0).chain(buffers.bases[1..].iter().map(defined)).collect();
        for &op in &buffers.timeline.ops {
            if Dealloc::is(module, op) {
                simplify_op(module, &buffers, &times, op);
            }
        }
    }
}

/// None if the analysis does not know an operand.
fn classes(buffers: &Buffers, dealloc: &Dealloc) -> Option<OrderedMap<BaseId, Class>> {
    let mut classes: OrderedMap<BaseId, Class> = OrderedMap::default();
    for &(buffer, condition) in &dealloc.owned {
        classes.entry(buffers.base_of(buffer)?).or_default().owned.push((buffer, condition));
    }
    for (position, &kept) in dealloc.retained.iter().enumerate() {
        classes.entry(buffers.base_of(kept)?).or_default().retained.push(position);
    }
    Some(classes)
}

/// `times` says when each base is defined.
fn simplify_op(module: &mut Module, buffers: &Buffers, times: &[Time], op: Op) {
    let dealloc = Dealloc::of(module, op);
    let Some(classes) = classes(buffers, &dealloc) else { return };
    let describe = |&base: &BaseId| {
        let value = buffers.base(base).value;
        let is_new = |maker: Op| matches!(module.role(maker), Role::Alloc | Role::StackAlloc | Role::Clone);
        (module.defining_op(value).is_some_and(is_new), times[base as usize])
    };
    let bases: Vec<(bool, Time)> = classes.keys().map(describe).collect();
    let last_unclear: Option<Time> = bases.iter().filter(|(is_new, _)| !is_new).map(|&(_, defined)| defined).max();
    let is_tangled = |&(_, defined): &(bool, Time)| Some(defined) <= last_unclear;
    let tangles = bases.iter().filter(|base| is_tangled(base)).count() > 1;

    let (mut flags, mut rest, mut builder) = (vec![None; dealloc.retained.len()], Class::default(), module.before(op));
    for (class, base) in classes.into_values().zip(&bases) {
        let condition = any(&mut builder, class.owned.iter().map(|&(_, condition)| condition));
        let owned = class.owned.first().map(|&(buffer, _)| buffer).zip(condition);
        if tangles && is_tangled(base) {
            rest.owned.extend(owned);
            rest.retained.extend(class.retained);
        } else if class.retained.is_empty() {
            Dealloc { owned: Vec::from_iter(owned), retained: Vec::new() }.build(&mut builder);
        } else {
            class.retained.into_iter().for_each(|position| flags[position] = condition);
        }
    }
    if !rest.owned.is_empty() {
        rest.retained.sort_unstable();
        let retained = rest.retained.iter().map(|&position| dealloc.retained[position]).collect();
        let smaller = Dealloc { owned: rest.owned, retained }.build(&mut builder);
        for (&position, &flag) in rest.retained.iter().zip(module.results(smaller)) {
            flags[position] = Some(flag);
        }
    }
    replace(module, op, &flags);
}
