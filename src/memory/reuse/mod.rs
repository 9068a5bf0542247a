//! Lets an allocation take a buffer that is dead, or that dies in the op that first writes it.
//!
//! Buffers are treated like registers in a linear scan: each *cell* is one piece of memory, and the
//! allocations that live in it one after another are its *tenants*.

mod cell;
mod plan;

pub(crate) use plan::plan;

use super::motion;
use super::policy::Policy;
use crate::analysis::buffers::Buffers;
use crate::dialect::views::Extent;
use crate::ir::{List, Module, Point};

/// Returns whether any allocation is gone. The analysis is then out of date.
pub(crate) fn reuse(module: &mut Module, buffers: &mut Buffers, policy: Policy) -> bool {
    let cells = plan(module, buffers, policy).cells;
    for cell in &cells {
        let root = buffers.base(cell.root).value;
        if let Some((home, alloc)) = cell.home.zip(module.defining_op(root)) {
            // An allocation waits for its first use, to keep the peak low.
            if cell.tenants.len() > 1 || module.next_op(alloc) != Some(home) {
                module.place(alloc, Point::Before(home));
                let own = cell.tenants.iter().find(|tenant| tenant.base == cell.root);
                own.into_iter().for_each(|tenant| motion::sink_views(module, buffers, root, tenant.anchor));
            }
        }
        for tenant in cell.tenants.iter().filter(|tenant| tenant.base != cell.root) {
            let old = buffers.base(tenant.base).value;
            let ty = module.type_of(old);
            let sizes: List<Extent> =
                module.shape(ty).unwrap_or_default().iter().map(|&size| Extent::Static(size)).collect();
            let new = if module.type_of(root) == ty {
                root
            } else {
                module.before(tenant.anchor).reinterpret(root, ty, &sizes)
            };
            motion::replace_alloc(module, buffers, old, new, tenant.anchor);
        }
    }
    cells.iter().any(|cell| cell.tenants.iter().any(|tenant| tenant.base != cell.root))
}
