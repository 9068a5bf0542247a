//! Replaces a memref by one of the same shape and another layout.

use crate::analysis::reliance::Reliance;
use crate::ir::{Module, Type, Value};

/// Whether every use of `old`, and of its views and joins, can take a buffer of type `new_type`.
/// Make `reliance` once per stage, beside the summaries.
pub(crate) fn can_replace(_module: &mut Module, _reliance: &Reliance, _old: Value, _new_type: Type) -> bool {
    todo!()
}

/// Gives all uses of `old` to `new`, which dominates them and whose type `can_replace` accepted.
pub(crate) fn replace(_module: &mut Module, _old: Value, _new: Value) {
    todo!()
}
