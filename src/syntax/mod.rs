//! Reading, checking and writing MLIR text.

mod elements;
mod format;
mod lexer;
mod options;
mod parse;
mod phrases;
mod print;
pub(crate) mod resources;
pub(crate) mod sexpr;
mod signature;
mod verify;
mod versions;

use std::sync::Arc;

pub use options::PrintStyle;
pub(crate) use options::{ParseOptions, Place, PrintFlags};
pub(crate) use parse::MOST_BYTES;

use crate::diagnostic::Result;
use crate::dialect::Role;
use crate::ir::source::Written;
use crate::ir::{Module, Op, Type, TypeKind};

/// Parses and verifies a file.
pub(crate) fn parse(source: Arc<String>, options: &ParseOptions) -> Result<Module> {
    let module = parse::parse(&source, options)?;
    verify(&module)?;
    Ok(module)
}

/// Checks what `parse` checks, for a module that stages have changed.
pub(crate) fn verify(module: &Module) -> Result<()> {
    verify::verify(module)
}

/// Writes the module. Long runs of the source go to `out` without being copied first.
pub(crate) fn print(
    module: &Module,
    style: PrintStyle,
    flags: &PrintFlags,
    out: &mut dyn std::io::Write,
) -> std::io::Result<()> {
    print::print(module, style, flags, out)
}

pub(crate) fn print_to_string(module: &Module, style: PrintStyle) -> String {
    let mut bytes = Vec::new();
    print(module, style, &PrintFlags::default(), &mut bytes).expect("writing to memory cannot fail");
    String::from_utf8(bytes).expect("the printer writes whole characters")
}

impl Module {
    /// Whether the op is of another dialect and in custom form. Its text is kept, so its operands
    /// may be replaced, but only by values of the same type.
    pub fn is_verbatim(&self, op: Op) -> bool {
        self.source_map.ops[op].written == Written::Verbatim
    }

    /// Whether the op is verbatim and the type of one of its results or block arguments is unknown.
    pub fn hides_types(&self, op: Op) -> bool {
        let mut values = self.results(op).iter().chain(self.blocks_in(op).flat_map(|block| self.args(block)));
        self.is_verbatim(op) && values.any(|&value| self.is_unknown_type(self.type_of(value)))
    }

    /// Whether all is known that the op's generic form shows: its attributes, its types and its regions.
    pub fn has_generic_form(&self, op: Op) -> bool {
        let lacks_body = matches!(self.role(op), Role::Structured(_))
            && self.regions(op).is_empty()
            && format::spec_of(self, op).is_some_and(|spec| !spec.signature.regions.is_empty());
        !self.is_verbatim(op)
            && !lacks_body
            && !self.operands(op).iter().any(|&operand| self.is_unknown_type(self.type_of(operand)))
    }

    fn is_unknown_type(&self, ty: Type) -> bool {
        matches!(*self.type_kind(ty), TypeKind::Opaque(name) if self.str(name) == parse::UNKNOWN_TYPE)
    }
}
