//! What bufferization has to tell: its warnings, and why it made each copy.

use crate::diagnostic::{Diagnostic, Span};
use crate::ir::Op;

/// Why a tensor's buffer could not be used as it was.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reason {
    /// `write` would overwrite what `definition` made before `read` has read it.
    Conflict { definition: Span, write: Span, read: Span },
    /// The buffer that `definition` gives is a constant, or not ours to write.
    ReadOnly { definition: Span },
    /// Iterations that may run at the same time would write one buffer.
    Parallel,
    /// A loop would carry a buffer that something else still refers to.
    Carried,
    /// The tensor lies in a memref that may change, or end, before the tensor's last use.
    Borrowed,
    /// The result of a public function must be a new buffer.
    PublicResult,
    /// The user needs a layout that the buffer may not have.
    Layout,
    /// The op assembles its result from parts, or asks for a copy outright.
    Inherent,
    /// An option turned the analysis off.
    NotAnalysed,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct InsertedCopy {
    /// The `memref.copy`. Its span is that of the op that needed it.
    pub op: Op,
    pub reason: Reason,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Outcome {
    pub warnings: Vec<Diagnostic>,
    pub copies: Vec<InsertedCopy>,
}
