//! Literals. The normal style spells them as mlir-opt does.

use super::PrintStyle;
use super::output::Output;
use crate::ir::{Signedness, Text, Type, TypeKind};

impl Output<'_> {
    /// mlir-opt shows a signless integer as signed.
    pub fn integer(&self, value: i128, ty: Type) -> i128 {
        match *self.module.type_kind(ty) {
            TypeKind::Int { width: width @ 2..127, signedness: Signedness::Signless }
                if self.style == PrintStyle::Normal =>
            {
                value << (128 - width) >> (128 - width)
            }
            _ => value,
        }
    }

    pub fn float(&mut self, literal: &str, _ty: Type) {
        self.put(literal);
    }

    pub fn elements(&mut self, text: Text, _ty: Type) {
        self.kept(text);
    }
}
