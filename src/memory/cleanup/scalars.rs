//! Keeps the elements of a small temporary in values. Exporters wrap scalars in tensors even inside
//! reductions, where a buffer could be neither hoisted nor shared.

use super::body::Body;
use crate::dialect::Role;
use crate::ir::{List, Map, Module, Op, Value};

/// Gives each load the value that was last stored, and erases the stores.
pub(super) fn forward_stores(module: &mut Module, body: &Body) {
    let mut held: Map<Value, Map<u64, Value>> = Map::default();
    let mut stores: List<Op> = List::new();
    for &op in &body.ops {
        if module.is_erased(op) {
            continue;
        }
        if module.role(op) == Role::Alloc && is_scalar_temporary(module, op) {
            held.insert(module.result(op, 0), Map::default());
        } else if let Some((buffer, position)) =
            module.small_element(op).filter(|(buffer, _)| held.contains_key(buffer))
        {
            if let Some((value, _)) = module.as_store(op) {
                held.entry(buffer).or_default().insert(position, value);
                stores.push(op);
            } else if let Some(&value) = held[&buffer].get(&position) {
                module.replace_uses(module.result(op, 0), value);
                module.erase(op);
            }
        }
    }
    stores.into_iter().for_each(|store| module.erase(store));
}

/// Whether each use of a new buffer loads a known element or, in the buffer's own block, stores one.
fn is_scalar_temporary(module: &Module, alloc: Op) -> bool {
    let (buffer, block) = (module.result(alloc, 0), module.block_of(alloc));
    let is_plain = |user: Op| match module.as_store(user) {
        Some((value, _)) => value != buffer && module.block_of(user) == block,
        None => module.ancestor_in(block, user).is_some(),
    };
    module.uses(buffer).iter().all(|at| module.small_element(at.op).is_some() && is_plain(at.op))
}
