//! The library's entry points for running a module, and for checking a rewrite by running it.

use crate::diagnostic::{Diagnostic, Result};
use crate::interp::verify::{Promises, Verdict, verify};
use crate::interp::{self, Budget, Run};
use crate::ir::Module;
use crate::pipeline::Step;
use crate::{Rewriter, Source, syntax};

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

impl Rewriter {
    /// Runs each public function before and after the rewrite, and fails if a caller could tell them apart.
    /// [`Rewritten::verdicts`](crate::Rewritten::verdicts) says which functions could be run.
    pub fn with_verification(mut self, budget: Budget) -> Rewriter {
        self.verification = Some(budget);
        self
    }

    pub(crate) fn promises(&self) -> Promises {
        let is_whole = self.options.stop_after.is_none_or(|step| step == Step::Free);
        match &self.passes {
            None => Promises { frees: is_whole, is_plain: is_whole },
            Some(passes) => Promises { frees: passes.iter().any(crate::Pass::frees), is_plain: false },
        }
    }

    pub(crate) fn verify(&self, before: &Module, after: &Module, budget: Budget) -> Result<Vec<Verdict>> {
        syntax::verify(after)
            .map_err(|error| Diagnostic { message: format!("the rewrite is not valid MLIR: {error}"), ..error })
            .and_then(|()| verify(before, after, self.promises(), budget))
    }
}

impl Verdict {
    pub(crate) fn warning(&self) -> Option<Diagnostic> {
        let fault = self.obstacle.as_ref()?;
        Some(Diagnostic::warning(fault.span, format!("`@{}` is not verified: {fault}", self.function)))
    }
}
