//! A checking interpreter for tensor and buffer code. It shares no logic with the stages.

mod arguments;
mod array;
mod compile;
mod constants;
mod datum;
mod entry;
mod fault;
mod heap;
mod machine;
mod number;
mod ops;
mod race;
mod scalar;
mod storage;
pub(crate) mod verify;

pub use datum::{Datum, Number};
pub use fault::{Fault, FaultKind};
use serde::Serialize;

use crate::diagnostic::nearest;
use crate::ir::{Module, Op};

/// What an allocation adds to `Counts::overhead`, in bytes.
pub(crate) const BYTES_PER_ALLOCATION: u64 = 256;

/// What a run may use before it is ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Budget {
    /// Ops run and elements visited.
    pub steps: u64,
    /// Bytes that tensors and buffers hold at one time.
    pub bytes: u64,
}

impl Default for Budget {
    fn default() -> Budget {
        Budget { steps: 500_000_000, bytes: 1 << 30 }
    }
}

/// What a run did with heap buffers. Tensors, stack buffers and globals are not allocations.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Counts {
    /// Allocations.
    pub allocs: u64,
    /// Bytes allocated.
    pub allocated: u64,
    /// The most bytes that were allocated at one time.
    pub peak: u64,
    /// Runs of `memref.copy`, and of `linalg.copy` on buffers.
    pub copies: u64,
    /// Bytes copied.
    pub copied: u64,
    /// Bytes written to buffers by copies, scalar stores and `linalg` ops.
    pub written: u64,
    /// Allocations that were neither freed nor returned.
    pub leaked: u64,
}

impl Counts {
    /// Bytes allocated and copied, and 256 more for each allocation.
    pub fn overhead(&self) -> u64 {
        self.allocated + self.copied + BYTES_PER_ALLOCATION * self.allocs
    }
}

/// A run that reached its end.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Run {
    /// What the entry point returned.
    pub results: Vec<Datum>,
    /// What its buffers cost.
    pub counts: Counts,
    /// One for each op whose allocations leaked.
    pub leaks: Vec<Fault>,
}

/// Calls the function named `entry`. Each argument is in the syntax of `bufsat run --arg`.
pub(crate) fn run(module: &Module, entry: &str, args: &[&str], budget: Budget) -> Result<Run, Fault> {
    let run = || {
        let function = find_function(module, entry.trim_start_matches('@'))?;
        let params = module.signature(function).0;
        FaultKind::Usage.unless(params.len() == args.len(), || {
            format!("the signature is {}, and the arguments given are {args:?}", module.signature_text(function))
        })?;
        let parse = |(&ty, text): (_, &&str)| Datum::parse(module, ty, text, budget).map(entry::Input::of);
        let inputs = params.iter().zip(args).map(parse).collect::<fault::Result<Vec<_>>>()?;
        entry::observe(module, function, &inputs, budget)
    };
    run().map(|observed| observed.run).map_err(|fault| *fault)
}

/// Calls each public function that has a body, on arguments that are made up the same way every time.
pub(crate) fn run_public(module: &Module, budget: Budget) -> Result<Vec<Run>, Fault> {
    let [.., trial] = arguments::TRIALS;
    let run = |function| {
        let inputs = trial.inputs(module, module.signature(function).0, budget)?;
        Ok(entry::observe(module, function, &inputs, budget)?.run)
    };
    let is_entry = |&function: &Op| !module.is_private(function) && !module.is_external(function);
    functions(module).into_iter().filter(is_entry).map(run).collect::<fault::Result<_>>().map_err(|fault| *fault)
}

fn functions(module: &Module) -> Vec<Op> {
    module.nested_ops(module.root()).into_iter().filter(|&op| module.op_name(op) == "func.func").collect()
}

fn find_function(module: &Module, name: &str) -> fault::Result<Op> {
    let functions = functions(module);
    functions.iter().copied().find(|&function| module.symbol_name(function) == name).ok_or_else(|| {
        let meant = nearest(name, functions.iter().map(|&function| module.symbol_name(function)));
        let hint = meant.map(|meant| format!("; the nearest is `@{meant}`")).unwrap_or_default();
        FaultKind::Usage.because(format!("there is no function `@{name}`{hint}"))
    })
}
