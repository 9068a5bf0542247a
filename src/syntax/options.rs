//! What the parser and the printer are told.

use std::sync::Arc;

use crate::ir::{Map, MlirVersion, OpDescription};

#[derive(Clone, Default)]
pub(crate) struct ParseOptions {
    /// What users said about their own ops, by op name.
    pub descriptions: Arc<Map<String, OpDescription>>,
    /// The spellings to write. None infers them from the input.
    pub version: Option<MlirVersion>,
}

/// mlir-opt's flags for its printer. They apply to the normal style.
#[derive(Clone, Debug, Default)]
pub(crate) struct PrintFlags {
    /// Ops are in generic form.
    pub generic: bool,
    /// No alias is defined or used.
    pub local_scope: bool,
    /// Every op has a location. One that was written without gets its place in this file.
    pub locations: Option<Place>,
}

/// Where the module's text stands.
#[derive(Clone, Debug, Default)]
pub(crate) struct Place {
    pub file: String,
    pub lines_before: usize,
}

/// How the text is laid out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum PrintStyle {
    /// What no stage changed comes out byte for byte.
    #[default]
    Lossless,
    /// As mlir-opt prints: no comments, one op per line, and values renamed.
    Normal,
}
