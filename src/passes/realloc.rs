//! `expand-realloc`: a buffer that grows is copied to a new one, and any other is viewed at its new size.

use super::control::Predicate;
use crate::dialect::Role;
use crate::dialect::views::{Extent, Slice};
use crate::ir::{DYNAMIC, List, Module, Op};

pub(super) fn expand(module: &mut Module, emits_deallocs: bool) {
    for op in module.nested_ops(module.root()) {
        if module.role(op) == Role::Realloc {
            expand_one(module, op, emits_deallocs);
        }
    }
}

fn expand_one(module: &mut Module, realloc: Op, emits_dealloc: bool) {
    let (old, result, sizes) =
        (module.operand(realloc, 0), module.result(realloc, 0), module.operands(realloc)[1..].to_vec());
    let (ty, alignment) = (module.type_of(result), module.int_attr(realloc, "alignment").unwrap_or(0) as u64);
    let [old_length, new_length] =
        [old, result].map(|buffer| module.shape(module.type_of(buffer)).map_or(DYNAMIC, |shape| shape[0]));
    let mut builder = module.before(realloc);
    let old_size =
        if old_length == DYNAMIC { Extent::Dynamic(builder.dim(old, 0)) } else { Extent::Static(old_length) };
    let new_size = sizes.first().map_or(Extent::Static(new_length), |&size| Extent::Dynamic(size));
    let [from, to] = [old_size, new_size].map(|size| builder.extent(size));
    let grows = builder.compare(Predicate::UnsignedLess, from, to);
    let choice = builder.op("scf.if", &[grows], &[ty]);
    let [growing, shrinking] = [(); 2].map(|()| builder.add_body(choice));
    builder.yield_from(growing, |arm| {
        let new = arm.alloc(ty, &sizes, alignment);
        // A static slice must fit its source, even in an arm that never runs.
        let kept = if new_length != DYNAMIC && old_length > new_length { Extent::Dynamic(from) } else { old_size };
        let one = |extent: Extent| List::from_elem(extent, 1);
        let slice = Slice { offsets: one(Extent::Static(0)), sizes: one(kept), strides: one(Extent::Static(1)) };
        let start = arm.subview(new, &slice, &[kept.number()]).unwrap_or(new);
        arm.copy(old, start);
        if emits_dealloc {
            arm.dealloc(old);
        }
        new
    });
    builder.yield_from(shrinking, |arm| arm.reinterpret(old, ty, &[new_size]));
    let new = module.result(choice, 0);
    module.set_value_name(new, module.value_name(result));
    module.replace_uses(result, new);
    module.erase(realloc);
}
