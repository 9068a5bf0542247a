//! The printer.

mod numbers;
mod output;
mod spell;

use self::output::Output;
use super::PrintStyle;
use crate::ir::{Attr, Module, Op, Type, Value};

impl Module {
    fn spelt(&self, write: impl FnOnce(&mut Output)) -> String {
        let mut out = Output::new(self);
        write(&mut out);
        out.text
    }

    /// The type as MLIR writes it, without aliases.
    pub fn type_text(&self, ty: Type) -> String {
        self.spelt(|out| out.ty(ty))
    }

    pub fn attr_text(&self, attr: Attr) -> String {
        self.spelt(|out| out.attr(attr))
    }

    /// The value's name in the source, or its hint, with `%`. For messages: it may not be unique.
    pub fn value_text(&self, value: Value) -> String {
        let name = self.value_name(value).map_or("_", |name| self.str(name));
        match self.source_map.values[value].and_then(|text| text.member) {
            Some(member) => format!("%{name}#{member}"),
            None => format!("%{name}"),
        }
    }

    /// A function's type, such as `(memref<4xf32>, index) -> f32`.
    pub fn signature_text(&self, function: Op) -> String {
        let (inputs, results) = self.signature(function);
        self.spelt(|out| out.function_type(inputs, results))
    }
}
