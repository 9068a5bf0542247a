//! The library's entry point for running a module.

use super::arguments::TRIALS;
use super::cost::Budget;
use super::datum::Datum;
use super::entry::{self, Input, Observed, Run};
use super::fault::{self, Fault, FaultKind};
use super::symbols::{functions, is_entry};
use super::tally::Tally;
use crate::diagnostic::{Diagnostic, nearest};
use crate::ir::{Module, Op};
use crate::profile::Profile;
use crate::source::Source;
use crate::syntax::{self, ParseOptions};

/// Runs tensor and buffer code on a heap that checks every access.
///
/// ```
/// use bufsat::{Interpreter, Source};
///
/// let source = Source::new("twice.mlir", r"
///     func.func @twice(%x: tensor<?xi32>) -> tensor<?xi32> {
///       %y = arith.addi %x, %x : tensor<?xi32>
///       return %y : tensor<?xi32>
///     }");
/// let run = Interpreter::new().run(&source, "twice", &["[1, 2, 3]"])?;
/// assert_eq!(run.results[0].to_string(), "[2, 4, 6]");
/// # Ok::<(), bufsat::Diagnostic>(())
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct Interpreter {
    budget: Budget,
}

impl Interpreter {
    /// An interpreter with the default budget.
    pub fn new() -> Interpreter {
        Interpreter::default()
    }

    /// Ends a run that uses more than this.
    pub fn with_budget(mut self, budget: Budget) -> Interpreter {
        self.budget = budget;
        self
    }

    /// Calls the function `entry`. An argument is a number, nested lists, or `2x3=NUMBER`.
    /// Any fault but a leak is an error; leaks are in [`Run::leaks`].
    pub fn run(&self, source: &Source, entry: &str, args: &[&str]) -> Result<Run, Diagnostic> {
        Ok(run(&syntax::parse(source.text.clone(), &ParseOptions::default())?, entry, args, self.budget)?)
    }

    /// The same, with a profile of the run.
    pub fn profile(&self, source: &Source, entry: &str, args: &[&str]) -> Result<(Run, Profile), Diagnostic> {
        Ok(run_profiled(&syntax::parse(source.text.clone(), &ParseOptions::default())?, entry, args, self.budget)?)
    }
}

/// Calls the function named `entry`. Each argument is in the syntax of `bufsat run --arg`.
pub(crate) fn run(module: &Module, entry: &str, args: &[&str], budget: Budget) -> Result<Run, Fault> {
    observe_call(None, module, entry, args, budget).map(|observed| observed.run)
}

pub(crate) fn run_profiled(
    module: &Module,
    entry: &str,
    args: &[&str],
    budget: Budget,
) -> Result<(Run, Profile), Fault> {
    let Observed { run, tally, .. } = observe_call(Some(Tally::default()), module, entry, args, budget)?;
    Ok((run, Profile::new(module.source(), tally.unwrap_or_default().observations(module))))
}

fn observe_call(
    tally: Option<Tally>,
    module: &Module,
    entry: &str,
    args: &[&str],
    budget: Budget,
) -> Result<Observed, Fault> {
    let run = || {
        let function = find_function(module, entry.trim_start_matches('@'))?;
        let params = module.signature(function).0;
        FaultKind::Usage.unless(params.len() == args.len(), || {
            format!("the signature is {}, and the arguments given are {args:?}", module.signature_text(function))
        })?;
        let parse = |(&ty, text): (_, &&str)| Datum::parse(module, ty, text, budget).map(Input::of);
        let inputs = params.iter().zip(args).map(parse).collect::<fault::Result<Vec<_>>>()?;
        entry::observe_into(tally, module, function, &inputs, None, budget)
    };
    run().map_err(|fault| *fault)
}

/// Calls each public function that has a body, on arguments that are made up the same way every time.
pub(crate) fn run_public(module: &Module, budget: Budget) -> Result<Vec<Run>, Fault> {
    let [.., trial] = TRIALS;
    let run = |function| {
        let inputs = trial.inputs(module, module.signature(function).0, budget)?;
        Ok(entry::observe(module, function, &inputs, None, budget)?.run)
    };
    let is_entry = |&function: &Op| is_entry(module, function) && !module.is_external(function);
    functions(module).into_iter().filter(is_entry).map(run).collect::<fault::Result<_>>().map_err(|fault| *fault)
}

/// Calls a function without parameters, with external functions that behave as under `--verify`.
#[cfg(test)]
pub(crate) fn run_with_externals(module: &Module, entry: &str, budget: Budget) -> Result<Run, Fault> {
    let run = |function| entry::observe(module, function, &[], Some(super::external::Trace::default()), budget);
    find_function(module, entry).and_then(run).map(|observed| observed.run).map_err(|fault| *fault)
}

fn find_function(module: &Module, name: &str) -> fault::Result<Op> {
    let functions = functions(module);
    functions.iter().copied().find(|&function| module.symbol_name(function) == name).ok_or_else(|| {
        let meant = nearest(name, functions.iter().map(|&function| module.symbol_name(function)));
        let hint = meant.map(|meant| format!("; the nearest is `@{meant}`")).unwrap_or_default();
        FaultKind::Usage.because(format!("there is no function `@{name}`{hint}"))
    })
}
