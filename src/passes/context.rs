//! What the passes of one pipeline share.

use crate::convention::RuleSet;
use crate::ir::MlirVersion;
use crate::pipeline::Outcome;

/// What a pass works with, besides the module and its own options.
pub(super) struct Context<'a> {
    pub(super) rules: &'a RuleSet,
    /// The release whose defaults apply.
    pub(super) version: MlirVersion,
    pub(super) outcome: Outcome,
}
