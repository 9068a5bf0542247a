//! mlir-opt's bufferization passes, under their names and with their options.

mod copy_op;
mod one_shot;
mod options;
mod pipeline_text;
mod placement;
mod table;

use std::time::Instant;

pub use copy_op::CopyOp;
use options::Arguments;
pub(crate) use table::{Definition, PASSES};

use crate::convention::RuleSet;
use crate::diagnostic::{Diagnostic, DiagnosticKind, Result, nearest};
use crate::dialect::notes;
use crate::ir::{MlirVersion, Module};
use crate::pipeline::Outcome;

/// A pass of mlir-opt, with its options.
#[derive(Clone, Debug)]
pub struct Pass {
    definition: &'static Definition,
    arguments: Arguments,
}

/// What a pass works with, besides the module and its own options.
struct Context<'a> {
    rules: &'a RuleSet,
    /// The release whose defaults apply.
    version: MlirVersion,
    outcome: Outcome,
}

impl Pass {
    /// The pass of this name, with options as mlir-opt takes them: `a b=c`.
    pub fn new(name: &str, options: &str) -> Result<Pass> {
        let definition = PASSES
            .iter()
            .find(|definition| definition.name == name)
            .ok_or_else(|| unknown("pass", name, PASSES.iter().map(|definition| definition.name)))?;
        let arguments = Arguments::parse(definition, options)?;
        // Only the options of `one-shot-bufferize` can contradict each other.
        one_shot::check(&arguments)?;
        Ok(Pass { definition, arguments })
    }

    /// The passes of a `--pass-pipeline`, such as `builtin.module(one-shot-bufferize{a b=c},cse)`.
    pub fn pipeline(text: &str) -> Result<Vec<Pass>> {
        pipeline_text::parse(text)
    }

    /// Whether no buffer leaks after this pass.
    pub(crate) fn frees(&self) -> bool {
        self.definition.name.starts_with("buffer-deallocation")
    }
}

pub(crate) fn unknown<'a>(kind: &str, word: &str, known: impl IntoIterator<Item = &'a str>) -> Diagnostic {
    let error = DiagnosticKind::Usage.error(None, format!("unknown {kind} `{word}`"));
    match nearest(word, known) {
        Some(meant) => error.with_help(format!("the nearest is `{meant}`")),
        None => error.with_help("it takes none"),
    }
}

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
