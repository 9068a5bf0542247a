//! mlir-opt's bufferization passes, under their names and with their options.

mod clones;
mod context;
mod control;
mod copy_op;
mod deallocs;
mod one_shot;
mod options;
mod pass;
mod pipeline_text;
mod placement;
mod realloc;
mod table;
mod tensors;

use std::time::Instant;

use context::Context;
pub use copy_op::CopyOp;
pub(crate) use options::unknown;
pub use pass::Pass;
pub(crate) use pipeline_text::{Named, named_passes};
pub(crate) use table::PASSES;

use crate::diagnostic::Result;
use crate::dialect::notes;
use crate::ir::{MlirVersion, Module};
use crate::pipeline::{Options, Outcome};

pub(crate) fn run(module: &mut Module, passes: &[Pass], options: &Options, version: MlirVersion) -> Result<Outcome> {
    let mut context = Context { rules: &options.rules, version, outcome: Outcome::default() };
    for Pass { definition, arguments } in passes {
        let started = Instant::now();
        (definition.run)(module, arguments, &mut context)?;
        options.verify_after(definition.name, module)?;
        context.outcome.timings.push((definition.name, started.elapsed()));
    }
    notes::erase_all(module);
    Ok(context.outcome)
}

impl Pass {
    /// The passes of a `--pass-pipeline`, such as `builtin.module(one-shot-bufferize{a b=c},cse)`.
    pub fn pipeline(text: &str) -> Result<Vec<Pass>> {
        named_passes(text)?.iter().map(Named::pass).collect()
    }
}
