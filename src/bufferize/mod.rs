//! From tensors to memrefs.

mod options;
mod outcome;

pub(crate) use options::{Heuristic, LayoutChoice, Options};
pub(crate) use outcome::{InsertedCopy, Outcome, Reason};

use crate::diagnostic::Result;
use crate::ir::Module;

/// Decides which operands keep their buffer, and rewrites the module to memrefs.
pub(crate) fn run(_module: &mut Module, _options: &Options) -> Result<Outcome> {
    todo!()
}

/// Builds each tensor that starts empty and ends up inserted somewhere in that place instead.
pub(crate) fn eliminate_empty_tensors(_module: &mut Module) -> Result<()> {
    todo!()
}
