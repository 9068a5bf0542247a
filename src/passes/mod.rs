//! mlir-opt's bufferization passes, under their names and with their options.

mod context;
mod copy_op;
mod one_shot;
mod options;
mod pass;
mod pipeline_text;
mod placement;
mod table;

use std::time::Instant;

use context::Context;
pub use copy_op::CopyOp;
pub(crate) use options::unknown;
pub use pass::Pass;
pub(crate) use table::PASSES;

use crate::convention::RuleSet;
use crate::diagnostic::Result;
use crate::dialect::notes;
use crate::ir::{MlirVersion, Module};
use crate::pipeline::Outcome;

pub(crate) fn run(module: &mut Module, passes: &[Pass], rules: &RuleSet, version: MlirVersion) -> Result<Outcome> {
    let mut context = Context { rules, version, outcome: Outcome::default() };
    for Pass { definition, arguments } in passes {
        let started = Instant::now();
        (definition.run)(module, arguments, &mut context)?;
        context.outcome.timings.push((definition.name, started.elapsed()));
    }
    notes::erase_all(module);
    Ok(context.outcome)
}

impl Pass {
    /// The passes of a `--pass-pipeline`, such as `builtin.module(one-shot-bufferize{a b=c},cse)`.
    pub fn pipeline(text: &str) -> Result<Vec<Pass>> {
        pipeline_text::parse(text)
    }
}
