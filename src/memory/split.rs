//! Splits small buffers into their elements where they are filled, copied or joined, so that the clean-up can keep
//! them in values.

use crate::analysis::buffers::{BaseId, Buffers, Kind, Touch};
use crate::analysis::joins::editable_sources;
use crate::dialect::build::DEFAULT_ALIGNMENT;
use crate::dialect::flow::Incoming;
use crate::edit::add_parallel_join;
use crate::ir::{List, Map, Module, Op, OrderedMap, OrderedSet, Value};

/// Returns whether anything changed. The analysis is then out of date.
pub(super) fn split_small_buffers(module: &mut Module, buffers: &Buffers) -> bool {
    let incoming: Incoming = Incoming::among(module, &buffers.timeline.ops);
    let mut families: OrderedMap<BaseId, bool> = OrderedMap::default();
    for base in buffers.ids() {
        let splits: &mut bool = families.entry(buffers.family_id(base)).or_insert(true);
        *splits = *splits && base > 0 && can_split(module, buffers, &incoming, base);
    }
    let bases: Vec<BaseId> = buffers.ids().filter(|&base| families[&buffers.family_id(base)]).collect();
    let users: OrderedSet<Op> =
        bases.iter().flat_map(|&base| buffers.all_touches(base)).map(|touch| touch.op).collect();
    let wholes: Vec<Op> = users.into_iter().filter(|&op| module.is_fill(op) || module.as_copy(op).is_some()).collect();
    wholes.iter().for_each(|&op| split_op(module, op));
    let joins = bases.iter().map(|&base| buffers.base(base)).filter(|base| base.kind == Kind::UniqueJoin);
    let mut elements: Map<Value, List<Value>> = Map::default();
    for join in joins.clone().map(|base| base.value) {
        let (ty, first) = (module.type_of(join), elements.get(&join).map_or(0, List::len) as u64);
        for position in first..module.element_count(ty).unwrap_or(0) {
            let load =
                |module: &mut Module, user: Op, buffer: Value| module.before(user).load_element(buffer, position);
            for (join, element) in
                add_parallel_join(module, &incoming, join, module.element_type(ty), load).into_iter().flatten()
            {
                elements.entry(join).or_default().push(element);
            }
        }
    }
    for join in joins.map(|base| base.value) {
        let Some(elements) = elements.get(&join) else { continue };
        let (ty, mut builder) = (module.type_of(join), module.at(module.point_after_def(join)));
        let buffer: Value = builder.alloc(ty, &[], DEFAULT_ALIGNMENT);
        elements.iter().zip(0..).for_each(|(&element, position)| builder.store_element(element, buffer, position));
        module.replace_uses(join, buffer);
    }
    !wholes.is_empty() || !elements.is_empty()
}

/// Whether the base is small, is written only in its own block, has no view, and is never used with a computed index.
fn can_split(module: &Module, buffers: &Buffers, incoming: &Incoming, base: BaseId) -> bool {
    let (value, kind) = (buffers.base(base).value, buffers.base(base).kind);
    if module.small_count(module.type_of(value)).is_none() || !buffers.is_ours(base) || buffers.group(base).is_tangled {
        return false;
    }
    let (block, mut unset) =
        (module.defining_block(value), u32::MAX >> (32 - module.element_count(module.type_of(value)).unwrap_or(1)));
    unset *= u32::from(kind == Kind::Alloc);
    let is_plain = |touch: Touch| {
        let Some(at) = touch.at().filter(|&at| module.used(at) == value && module.ancestor_in(block, at.op).is_some())
        else {
            return false;
        };
        let is_whole: bool = module.is_fill(at.op)
            && module.type_of(module.operand(at.op, 0)) == module.element_type(module.type_of(value))
            || module
                .as_copy(at.op)
                .is_some_and(|(from, to)| module.shape(module.type_of(from)) == module.shape(module.type_of(to)));
        let touched: u32 = module.small_element(at.op).map_or(u32::MAX, |(_, position)| 1 << position);
        if module.access(at).writes {
            unset &= !touched;
            return (is_whole || touched != u32::MAX) && module.block_of(at.op) == block;
        }
        unset & touched == 0 && (is_whole || touched != u32::MAX || !module.flow_targets(at).is_empty())
    };
    (kind == Kind::Alloc || (kind == Kind::UniqueJoin && editable_sources(module, value, incoming).is_some()))
        && buffers.all_touches(base).all(is_plain)
}

fn split_op(module: &mut Module, op: Op) {
    let (source, target) = (module.operand(op, 0), module.operand(op, 1));
    let (count, mut builder) = (module.element_count(module.type_of(target)).unwrap_or(0), module.before(op));
    for position in 0..count {
        let element: Value =
            if builder.module.is_memref(source) { builder.load_element(source, position) } else { source };
        builder.store_element(element, target, position);
    }
    module.erase(op);
}
