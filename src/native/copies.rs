//! Keeps copies out of MLIR's runtime library, whose `memrefCopy` serves those that `memcpy` cannot.

use crate::dialect::Role;
use crate::ir::{DYNAMIC, Layout, Module, Strided, Value};

/// Respells such copies as `linalg.copy`, which becomes loops. That takes no unranked memref.
pub(crate) fn avoid_runtime_copies(module: &mut Module) {
    for op in module.ops_with_buffers(module.root()) {
        let all = |test: fn(&Module, Value) -> bool| module.operands(op).iter().all(|&buffer| test(module, buffer));
        if module.role(op) == Role::Copy && all(is_ranked) && !all(is_one_run) {
            module.rename_op(op, "linalg.copy");
            module.set_segments(op, &[1, 1]);
        }
    }
}

fn is_ranked(module: &Module, buffer: Value) -> bool {
    module.shape(module.type_of(buffer)).is_some()
}

/// Whether MLIR's lowering sees that the elements follow each other. With a layout, it needs static sizes for that.
fn is_one_run(module: &Module, buffer: Value) -> bool {
    module.memref_of(buffer).is_some_and(|memref| {
        let is_static: bool = memref.sizes().iter().all(|&size| size != DYNAMIC && size != 0);
        let is_row_major = |layout: Strided| layout.strides == Strided::row_major(memref.sizes()).strides;
        memref.layout == Layout::Identity || is_static && module.strided(memref).is_some_and(is_row_major)
    })
}
