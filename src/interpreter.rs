//! The library's entry point for running a module.

use crate::diagnostic::Result;
use crate::interp::{self, Budget, Run};
use crate::rewriter::Rewriter;
use crate::source::Source;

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
    pub fn run(&self, source: &Source, entry: &str, args: &[&str]) -> Result<Run> {
        Ok(interp::run(&Rewriter::new().parse(source)?, entry, args, self.budget)?)
    }
}
