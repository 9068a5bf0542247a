//! Rewrites one module again and again, each time with one more pin. `explore` and `explain` price alternatives so.

use crate::convention::pin::Pin;
use crate::diagnostic::Result;
use crate::ir::Module;
use crate::peak_limit;
use crate::pipeline::{self, Options, Outcome, Step};

/// Each alternative takes a rewrite of the module. By default, all of them together rewrite this many ops.
const OPS_REWRITTEN: usize = 45_000;

/// The rewrites for a function that was asked about by name, however large the module is.
const LEAST_FOR_ONE_FUNCTION: usize = 7;

pub(crate) struct Pinner {
    options: Options,
    /// No pin changes this stage, so it runs once.
    bufferized: Module,
}

/// How many rewrites a report makes by default.
pub(crate) fn affordable_rewrites(input: &Module, is_for_one_function: bool) -> usize {
    (OPS_REWRITTEN / input.op_capacity()).max(if is_for_one_function { LEAST_FOR_ONE_FUNCTION } else { 0 })
}

impl Pinner {
    pub fn new(input: &Module, options: &Options) -> Result<Pinner> {
        let (options, mut bufferized) = (Options { prices: true, ..options.clone() }, input.clone());
        pipeline::run(&mut bufferized, &Options { stop_after: Some(Step::Bufferize), ..options.clone() })?;
        Ok(Pinner { options, bufferized })
    }

    /// What `opt --pin` gives, with its price.
    pub fn rewrite(&self, pin: &Pin) -> Result<(Module, Outcome)> {
        let (mut module, mut options) = (self.bufferized.clone(), self.options.clone());
        options.pins.push(pin.clone());
        let outcome: Outcome = peak_limit::run(&mut module, &options)?;
        Ok((module, outcome))
    }
}
