//! Located errors and warnings, as data. Rendering them is the front end's job.

use std::fmt;
use std::ops::Range;

/// A range of bytes in the text that was read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub(crate) start: u32,
    pub(crate) end: u32,
}

impl Span {
    pub(crate) fn new(start: usize, end: usize) -> Span {
        Span { start: start as u32, end: end as u32 }
    }

    /// The bytes covered.
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// The line and column of the first byte in `text`, both counted from one.
    pub fn line_and_column(self, text: &str) -> (usize, usize) {
        let before = &text[..text.floor_char_boundary(self.start as usize)];
        let line_start = before.rfind('\n').map_or(0, |at| at + 1);
        let line = memchr::memchr_iter(b'\n', before.as_bytes()).count() + 1;
        (line, before[line_start..].trim_start_matches('\u{feff}').chars().count() + 1)
    }
}

/// Whether a diagnostic ends the run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    /// No result is produced.
    Error,
    /// The result is correct, but may not be what was hoped for.
    Warning,
}

/// What a diagnostic is about. Messages may be reworded; a kind's [name](DiagnosticKind::name) stays.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DiagnosticKind {
    /// A file cannot be read or written, or is not text.
    Io,
    /// The command line, or the arguments of a call, ask for something impossible.
    Usage,
    /// The text cannot be parsed.
    Syntax,
    /// An op breaks a rule of its definition.
    InvalidOp,
    /// A stated limit of size, nesting or work is reached.
    Limit,
    /// A rule file is well formed, but makes no sense.
    RuleFile,
    /// A cost file is not valid.
    CostFile,
    /// A profile is not valid, or is of another program.
    Profile,
    /// A pin cannot be met.
    Pin,
    /// The limit on the peak cannot be met, or rests on a guess.
    Peak,
    /// An entry point that is to allocate nothing does allocate.
    Allocation,
    /// An op or a function keeps its tensors.
    NotBufferized,
    /// A tensor must be in a certain buffer, and cannot be.
    Conflict,
    /// A buffer's memory space follows from nothing.
    MemorySpace,
    /// No placement of deallocations frees a buffer exactly once.
    Ownership,
    /// A result cannot become an out-param.
    ResultKept,
    /// A function cannot pass its buffers as bare pointers.
    BarePointer,
    /// A large constant cannot move to the file of weights.
    ConstantKept,
    /// A C header cannot offer a function.
    NotInHeader,
    /// A rule offers or proves something false.
    UnsoundRule,
    /// A function could not be run, so it is not verified.
    NotVerified,
    /// The rewritten program behaves differently, or is not valid.
    WrongRewrite,
    /// A run of the interpreter went wrong.
    Fault,
    /// Warnings were denied, and there were some.
    DeniedWarnings,
    /// The errors and warnings are not those that the input announces.
    Expectation,
    /// Some of the rewrites of a comparison failed.
    FailedTrials,
    /// A fault in bufsat itself.
    Internal,
}

/// What is wrong, where, and what to do about it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// Error or warning.
    pub severity: Severity,
    /// What it is about.
    pub kind: DiagnosticKind,
    /// What is wrong.
    pub message: String,
    /// Where, in the text that was being read.
    pub span: Option<Span>,
    /// What to do about it.
    pub help: Option<String>,
}

pub(crate) type Result<T> = std::result::Result<T, Diagnostic>;

impl DiagnosticKind {
    /// The name that text and JSON show.
    pub fn name(self) -> &'static str {
        match self {
            DiagnosticKind::Io => "io",
            DiagnosticKind::Usage => "usage",
            DiagnosticKind::Syntax => "syntax",
            DiagnosticKind::InvalidOp => "invalid-op",
            DiagnosticKind::Limit => "limit",
            DiagnosticKind::RuleFile => "rule-file",
            DiagnosticKind::CostFile => "cost-file",
            DiagnosticKind::Profile => "profile",
            DiagnosticKind::Pin => "pin",
            DiagnosticKind::Peak => "peak",
            DiagnosticKind::Allocation => "allocation",
            DiagnosticKind::NotBufferized => "not-bufferized",
            DiagnosticKind::Conflict => "conflict",
            DiagnosticKind::MemorySpace => "memory-space",
            DiagnosticKind::Ownership => "ownership",
            DiagnosticKind::ResultKept => "result-kept",
            DiagnosticKind::BarePointer => "bare-pointer",
            DiagnosticKind::ConstantKept => "constant-kept",
            DiagnosticKind::NotInHeader => "not-in-header",
            DiagnosticKind::UnsoundRule => "unsound-rule",
            DiagnosticKind::NotVerified => "not-verified",
            DiagnosticKind::WrongRewrite => "wrong-rewrite",
            DiagnosticKind::Fault => "fault",
            DiagnosticKind::DeniedWarnings => "denied-warnings",
            DiagnosticKind::Expectation => "expectation",
            DiagnosticKind::FailedTrials => "failed-trials",
            DiagnosticKind::Internal => "internal",
        }
    }

    pub(crate) fn error(self, span: impl Into<Option<Span>>, message: impl Into<String>) -> Diagnostic {
        Diagnostic { severity: Severity::Error, kind: self, message: message.into(), span: span.into(), help: None }
    }

    pub(crate) fn warning(self, span: impl Into<Option<Span>>, message: impl Into<String>) -> Diagnostic {
        Diagnostic { severity: Severity::Warning, ..self.error(span, message) }
    }
}

impl Diagnostic {
    pub(crate) fn with_help(self, help: impl Into<String>) -> Diagnostic {
        Diagnostic { help: Some(help.into()), ..self }
    }

    pub(crate) fn with_kind(self, kind: DiagnosticKind) -> Diagnostic {
        Diagnostic { kind, ..self }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.message)
    }
}

impl std::error::Error for Diagnostic {}

/// The candidate that a misspelt `word` most likely meant.
pub(crate) fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    candidates.into_iter().min_by_key(|candidate| strsim::damerau_levenshtein(word, candidate))
}
