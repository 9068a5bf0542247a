//! Keeps a temporary of one element in a value. Exporters wrap scalars in tensors even inside
//! reductions, where a buffer could be neither hoisted nor shared.

use super::Body;
use crate::dialect::Role;
use crate::ir::{List, Map, Module, Op, Value};

/// Gives each load the value that was last stored, and erases the stores.
pub(super) fn forward_stores(module: &mut Module, body: &Body) {
    let mut cells: Map<Value, Option<Value>> = Map::default();
    let mut stores = List::new();
    for &op in &body.ops {
        if module.is_erased(op) {
            continue;
        }
        if module.role(op) == Role::Alloc && is_scalar_temporary(module, op) {
            cells.insert(module.result(op, 0), None);
        } else if cells.is_empty() {
            continue;
        } else if let Some((value, buffer)) = module.as_store(op) {
            cells.entry(buffer).and_modify(|held| {
                *held = Some(value);
                stores.push(op);
            });
        } else if let Some(&Some(value)) = module.as_load(op).and_then(|buffer| cells.get(&buffer)) {
            module.replace_uses(module.result(op, 0), value);
            module.erase(op);
        }
    }
    stores.into_iter().for_each(|store| module.erase(store));
}

/// Whether a new buffer has one element, which is only loaded and, in the buffer's own block, stored.
fn is_scalar_temporary(module: &Module, alloc: Op) -> bool {
    let (buffer, block) = (module.result(alloc, 0), module.block_of(alloc));
    let is_plain = |user: Op| match module.as_store(user) {
        Some((value, _)) => value != buffer && module.block_of(user) == block,
        None => module.as_load(user).is_some() && module.ancestor_in(block, user).is_some(),
    };
    module.element_count(module.type_of(buffer)) == Some(1) && module.uses(buffer).iter().all(|at| is_plain(at.op))
}
