//! Errors that point at an op.

use crate::diagnostic::{Diagnostic, DiagnosticKind, Span};
use crate::ir::{Module, Op};

/// An error at the first line of the op.
pub(super) fn error_at(module: &Module, op: Op, message: impl Into<String>) -> Diagnostic {
    let range = module.span(op).range();
    let line = module.source()[range.clone()].lines().next().unwrap_or_default();
    DiagnosticKind::InvalidOp.error(Span::new(range.start, range.start + line.len()), message)
}
