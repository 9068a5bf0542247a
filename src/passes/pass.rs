//! A pass with its options.

use super::one_shot;
use super::options::{Arguments, unknown};
use super::table::{Definition, PASSES};
use crate::diagnostic::Result;

/// A pass of mlir-opt, with its options.
#[derive(Clone, Debug)]
pub struct Pass {
    pub(super) definition: &'static Definition,
    pub(super) arguments: Arguments,
}

impl Pass {
    /// The pass of this name, with options as mlir-opt takes them: `a b=c`.
    pub fn new(name: &str, options: &str) -> Result<Pass> {
        let definition = PASSES
            .iter()
            .find(|definition| definition.name == name)
            .ok_or_else(|| unknown("pass", name, PASSES.iter().map(|definition| definition.name)))?;
        let arguments = Arguments::parse(definition.name, definition.options, options)?;
        // Only the options of `one-shot-bufferize` can contradict each other.
        one_shot::check(&arguments)?;
        Ok(Pass { definition, arguments })
    }

    /// Whether no buffer leaks after this pass.
    pub(crate) fn frees(&self) -> bool {
        self.definition.name.trim_end_matches("-pipeline").ends_with("buffer-deallocation")
    }
}
