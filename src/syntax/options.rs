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
