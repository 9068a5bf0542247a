//! Errors and warnings on their way to stderr.

use std::fmt::Display;

use annotate_snippets::Renderer;
use clap::{Args, ValueEnum};

use super::streams;
use crate::diagnostic::{Diagnostic, DiagnosticKind, Severity};
use crate::source::{self, Source};

/// More of one kind would bury the first, and each takes a pass over the text to find its line.
const WARNINGS_SHOWN: usize = 20;

/// Raised when a field of the JSON changes its meaning or goes away.
const FORMAT_VERSION: u32 = 1;

const BAD_INPUT: u8 = 1;
const BAD_USAGE: u8 = 2;

pub(super) type Result<T> = std::result::Result<T, Failure>;

/// Why a command ends early.
pub(super) struct Failure {
    errors: Vec<(Diagnostic, Option<Source>)>,
    status: u8,
}

impl Failure {
    /// Bad input that has no place in a text.
    pub fn new(kind: DiagnosticKind, message: impl Into<String>) -> Failure {
        Failure::from(kind.error(None, message))
    }

    /// Bad input in `source`.
    pub fn at(source: &Source, error: Diagnostic) -> Failure {
        Failure { errors: vec![(error, Some(source.clone()))], status: BAD_INPUT }
    }

    /// A fault in the command line.
    pub fn usage(error: Diagnostic) -> Failure {
        Failure { status: BAD_USAGE, ..Failure::from(error.with_kind(DiagnosticKind::Usage)) }
    }

    /// Both failures, this one first.
    pub fn and(mut self, next: Failure) -> Failure {
        self.errors.extend(next.errors);
        self
    }
}

impl From<Diagnostic> for Failure {
    fn from(error: Diagnostic) -> Failure {
        Failure { errors: vec![(error, None)], status: BAD_INPUT }
    }
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
}

/// How diagnostics are shown, and whether a warning ends the command.
#[derive(Args, Clone, Copy, Default)]
#[command(next_help_heading = "Diagnostics")]
pub(super) struct Reporter {
    /// Exit 1, and write no output, if there is a warning
    #[arg(long, global = true)]
    deny_warnings: bool,
    /// How errors and warnings are written to stderr; json is one object a line
    #[arg(long, global = true, value_name = "FORMAT", value_enum, default_value_t)]
    diagnostics_format: Format,
}

impl Reporter {
    /// Gives the exit status.
    pub fn fail(self, failure: Failure) -> u8 {
        failure.errors.iter().for_each(|(error, source)| self.show(error, source.as_ref()));
        failure.status
    }

    pub fn warn(self, source: &Source, warnings: &[Diagnostic]) -> Result<()> {
        let mut counts: crate::ir::OrderedMap<DiagnosticKind, usize> = Default::default();
        for warning in warnings {
            let count = counts.entry(warning.kind).or_default();
            *count += 1;
            if *count <= WARNINGS_SHOWN {
                self.show(warning, Some(source));
            }
        }
        for (kind, count) in counts.into_iter().filter(|&(_, count)| count > WARNINGS_SHOWN) {
            let more = format!("{} more warnings of this kind are not shown", count - WARNINGS_SHOWN);
            self.show(&kind.warning(None, more), None);
        }
        if self.deny_warnings && !warnings.is_empty() {
            return Err(Failure::new(DiagnosticKind::DeniedWarnings, "--deny-warnings allows no warning"));
        }
        Ok(())
    }

    /// A line that is no diagnostic. JSON has none, so that each of its lines parses.
    pub fn note(self, line: impl Display) {
        match self.diagnostics_format {
            Format::Text => tell(line),
            Format::Json => {}
        }
    }

    fn show(self, diagnostic: &Diagnostic, source: Option<&Source>) {
        match self.diagnostics_format {
            Format::Text => tell(source::render(diagnostic, source, &Renderer::styled())),
            Format::Json => tell(json(diagnostic, source)),
        }
    }
}

fn json(diagnostic: &Diagnostic, source: Option<&Source>) -> serde_json::Value {
    let (line, column) = diagnostic.span.zip(source).map(|(span, source)| span.line_and_column(source.text())).unzip();
    serde_json::json!({
        "version": FORMAT_VERSION,
        "severity": match diagnostic.severity {
            Severity::Error => "error",
            Severity::Warning => "warning",
        },
        "kind": diagnostic.kind.name(),
        "message": diagnostic.message,
        "help": diagnostic.help,
        "file": source.map(Source::name),
        "line": line,
        "column": column,
    })
}

/// Writes a line to stderr, in colour if that is a terminal and `NO_COLOR` is not set.
pub(super) fn tell(message: impl Display) {
    // If stderr cannot be written, there is nowhere to say so.
    let _ = streams::with_stderr(|out| writeln!(out, "{message}"));
}
