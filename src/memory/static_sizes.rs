//! Moves the sizes of an allocation into its type if all are constants. Rotation and packing look for them there.
//!
//! It waits until the signatures are chosen, because the cast that it leaves would hide a result from its out-param.

use crate::analysis::buffers::Buffers;
use crate::analysis::sizes::Numbers;
use crate::dialect::Role;
use crate::ir::{Layout, MemRef, Module, Op, Point};

/// Returns whether anything changed.
pub(super) fn state_sizes(module: &mut Module, buffers: &Buffers) -> bool {
    let mut changed = false;
    for &op in &buffers.timeline.ops {
        if module.role(op) == Role::Alloc && !module.operands(op).is_empty() {
            changed |= allocate_statically(module, op).is_some();
        }
    }
    changed
}

fn allocate_statically(module: &mut Module, alloc: Op) -> Option<()> {
    let buffer = module.result(alloc, 0);
    let memref = module.memref_of(buffer).filter(|memref| memref.layout == Layout::Identity)?.clone();
    let numbers = module.stated_sizes(buffer)?.into_iter().map(|size| Numbers::local(module).resolved(size).number());
    let shape = Some(numbers.map(|size| (size >= 0).then_some(size)).collect::<Option<_>>()?);
    let (declared, ty) = (module.type_of(buffer), module.memref_type(MemRef { shape, ..memref }));
    let fixed = module.clone_op(alloc, &[]);
    module.place(fixed, Point::Before(alloc));
    module.set_segments(fixed, &[0, 0]);
    let fixed = module.result(fixed, 0);
    module.set_type(fixed, ty);
    module.set_value_name(fixed, module.value_name(buffer));
    let cast = module.before(alloc).cast(fixed, declared);
    module.replace_uses(buffer, cast);
    module.erase(alloc);
    Some(())
}
