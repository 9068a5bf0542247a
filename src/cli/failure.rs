//! Errors and warnings on their way to stderr.

use std::fmt::Display;
use std::io::Write;
use std::process::ExitCode;

use annotate_snippets::Renderer;

use crate::diagnostic::Diagnostic;
use crate::source::{self, Source};

/// More would bury the first, and each takes a pass over the text to find its line.
const WARNINGS_SHOWN: usize = 20;

const BAD_INPUT: u8 = 1;
const BAD_USAGE: u8 = 2;

pub(super) type Result<T> = std::result::Result<T, Failure>;

/// Why a command ends early.
pub(super) struct Failure {
    rendered: String,
    status: u8,
}

impl Failure {
    /// Bad input that has no place in a text.
    pub fn new(message: impl Into<String>) -> Failure {
        Failure::from(Diagnostic::error(None, message))
    }

    /// Bad input in `source`.
    pub fn at(source: &Source, error: Diagnostic) -> Failure {
        Failure { rendered: render(&error, Some(source)), status: BAD_INPUT }
    }

    /// A fault in the command line.
    pub fn usage(error: Diagnostic) -> Failure {
        Failure { status: BAD_USAGE, ..Failure::from(error) }
    }

    /// Both failures, this one first.
    pub fn and(mut self, next: Failure) -> Failure {
        self.rendered.extend(["\n", &next.rendered]);
        self
    }

    pub fn report(self) -> ExitCode {
        tell(self.rendered);
        ExitCode::from(self.status)
    }
}

impl From<Diagnostic> for Failure {
    fn from(error: Diagnostic) -> Failure {
        Failure { rendered: render(&error, None), status: BAD_INPUT }
    }
}

fn render(diagnostic: &Diagnostic, source: Option<&Source>) -> String {
    source::render(diagnostic, source, &Renderer::styled())
}

/// Writes a line to stderr, in colour if that is a terminal and `NO_COLOR` is not set.
pub(super) fn tell(message: impl Display) {
    // If stderr cannot be written, there is nowhere to say so.
    let _ = writeln!(anstream::stderr(), "{message}");
}

pub(super) fn warn(source: &Source, warnings: &[Diagnostic]) {
    warnings.iter().take(WARNINGS_SHOWN).for_each(|warning| tell(render(warning, Some(source))));
    if warnings.len() > WARNINGS_SHOWN {
        let more = format!("{} more warnings are not shown", warnings.len() - WARNINGS_SHOWN);
        tell(render(&Diagnostic::warning(None, more), None));
    }
}
