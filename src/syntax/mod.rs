//! Reading, checking and writing MLIR text.

use std::sync::Arc;

use crate::diagnostic::Result;
use crate::ir::{Attr, Map, MlirVersion, Module, Op, OpDescription, Type, Value};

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

/// Parses and verifies a file.
pub(crate) fn parse(_source: Arc<String>, _options: &ParseOptions) -> Result<Module> {
    todo!()
}

/// Checks what `parse` checks, for a module that stages have changed.
pub(crate) fn verify(_module: &Module) -> Result<()> {
    todo!()
}

/// Writes the module. Long runs of the source go to `out` without being copied first.
pub(crate) fn print(_module: &Module, _style: PrintStyle, _out: &mut dyn std::io::Write) -> std::io::Result<()> {
    todo!()
}

pub(crate) fn print_to_string(_module: &Module, _style: PrintStyle) -> String {
    todo!()
}

impl Module {
    /// The type as MLIR writes it, without aliases.
    pub fn type_text(&self, _ty: Type) -> String {
        todo!()
    }

    pub fn attr_text(&self, _attr: Attr) -> String {
        todo!()
    }

    /// The value's name in the source, or its hint, with `%`. For messages: it may not be unique.
    pub fn value_text(&self, _value: Value) -> String {
        todo!()
    }

    /// A function's type, such as `(memref<4xf32>, index) -> f32`.
    pub fn signature_text(&self, _function: Op) -> String {
        todo!()
    }

    /// Whether the op is of another dialect and in custom form. Its text is kept, so its operands
    /// may be replaced, but only by values of the same type.
    pub fn is_verbatim(&self, _op: Op) -> bool {
        false
    }

    /// Whether the op is verbatim and the type of one of its results or block arguments is unknown.
    pub fn hides_types(&self, _op: Op) -> bool {
        false
    }
}
