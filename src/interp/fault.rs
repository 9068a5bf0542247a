//! Why a run ended early.

use std::fmt;

use crate::diagnostic::{Diagnostic, DiagnosticKind, Span};

/// The kinds of fault that the interpreter finds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FaultKind {
    /// A freed buffer, or a stack buffer whose scope has ended, was touched.
    UseAfterFree,
    /// A buffer was freed a second time.
    DoubleFree,
    /// A global, a stack buffer or a buffer of the caller was freed.
    InvalidFree,
    /// A buffer was neither freed nor returned.
    Leak,
    /// An element was read before it was written.
    Uninitialized,
    /// An access or a view reaches outside its buffer.
    OutOfBounds,
    /// A constant or read-only buffer was written.
    ConstantWrite,
    /// A value's sizes or layout are not what its type or its op requires.
    InvalidCast,
    /// The result depends on the order of parallel iterations, or of the elements of a copy.
    Race,
    /// An address is less aligned than an op or a parameter requires.
    Misaligned,
    /// Memory is written, and is reached both through an `llvm.noalias` parameter and in another way.
    Overlap,
    /// An external function is not given what it was given before a rewrite.
    ExternalCall,
    /// A failed assertion, a division by zero or the like.
    Trap,
    /// The program needs an op, a type or a function body that the interpreter does not have.
    Unsupported,
    /// The program ran out of steps, memory or call depth.
    Budget,
    /// The entry point or its arguments were not given rightly.
    Usage,
}

impl fmt::Display for FaultKind {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            FaultKind::UseAfterFree => "use after free",
            FaultKind::DoubleFree => "double free",
            FaultKind::InvalidFree => "invalid free",
            FaultKind::Leak => "leak",
            FaultKind::Uninitialized => "uninitialised read",
            FaultKind::OutOfBounds => "out of bounds",
            FaultKind::ConstantWrite => "write to a constant",
            FaultKind::InvalidCast => "invalid cast",
            FaultKind::Race => "race",
            FaultKind::Misaligned => "misaligned",
            FaultKind::Overlap => "overlap",
            FaultKind::ExternalCall => "external call",
            FaultKind::Trap => "trap",
            FaultKind::Unsupported => "cannot interpret",
            FaultKind::Budget => "budget exhausted",
            FaultKind::Usage => "cannot start",
        })
    }
}

/// What went wrong in a run, and at which op.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fault {
    /// The kind of fault.
    pub kind: FaultKind,
    /// The particulars.
    pub detail: String,
    /// The op that was running.
    pub span: Option<Span>,
}

pub(super) type Result<T> = std::result::Result<T, Box<Fault>>;

impl FaultKind {
    #[cold]
    pub(super) fn because(self, detail: impl Into<String>) -> Box<Fault> {
        Box::new(Fault { kind: self, detail: detail.into(), span: None })
    }

    pub(super) fn unless(self, holds: bool, detail: impl FnOnce() -> String) -> Result<()> {
        if holds { Ok(()) } else { Err(self.because(detail())) }
    }
}

impl Fault {
    /// Whether it is the interpreter that fell short, and not the program.
    pub(super) fn is_limitation(&self) -> bool {
        matches!(self.kind, FaultKind::Unsupported | FaultKind::Budget)
    }

    /// Keeps the innermost location.
    pub(super) fn at(mut self: Box<Self>, span: Span) -> Box<Fault> {
        self.span.get_or_insert(span);
        self
    }
}

/// For what the verifier leaves unchecked.
pub(super) fn malformed() -> Box<Fault> {
    FaultKind::Unsupported.because("the op's operands, attributes and types do not fit together")
}

impl fmt::Display for Fault {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}: {}", self.kind, self.detail)
    }
}

impl std::error::Error for Fault {}

impl From<Fault> for Diagnostic {
    fn from(fault: Fault) -> Diagnostic {
        DiagnosticKind::Fault.error(fault.span, fault.to_string())
    }
}
