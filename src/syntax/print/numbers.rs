//! Literals. The normal style spells them as mlir-opt does.

use super::Printer;
use crate::ir::{Module, Signedness, Text, Type, TypeKind};

impl Module {
    /// mlir-opt shows a signless integer as signed.
    pub(super) fn signed(&self, value: i128, ty: Type) -> i128 {
        match *self.type_kind(ty) {
            TypeKind::Int { width: width @ 2..127, signedness: Signedness::Signless } => {
                value << (128 - width) >> (128 - width)
            }
            _ => value,
        }
    }
}

impl Printer<'_> {
    pub fn float(&mut self, literal: &str, _ty: Type) {
        self.put(literal);
    }

    pub fn elements(&mut self, text: Text, _ty: Type) {
        self.kept(text);
    }
}
