//! Checks that the numbers in `dense<…>` fit its type. They are left in the source, and never stored.

use super::parser::Parser;
use crate::diagnostic::{DiagnosticKind, Result, Span};
use crate::ir::{Type, TypeKind};
use crate::syntax::lexer::{Lexer, integer_value};

impl Parser<'_> {
    /// `lexer` is at the keyword.
    pub fn check_elements(&self, mut lexer: Lexer, ty: Type) -> Result<()> {
        let (module, element) = (&self.module, self.module.element_type(ty));
        let is_number = !matches!(module.type_kind(element), TypeKind::Opaque(_));
        let Some(shape) = module.shape(ty).filter(|_| is_number && lexer.eat("dense") && lexer.eat("<")) else {
            return Ok(());
        };
        match lexer.peek() {
            b'>' if shape.contains(&0) => {}
            b'"' => self.check_bytes(&mut lexer, ty)?,
            b'[' => self.check_list(&mut lexer, shape, ty)?,
            _ => self.check_element(&mut lexer, element)?,
        }
        lexer.expect(">")
    }

    fn check_bytes(&self, lexer: &mut Lexer, ty: Type) -> Result<()> {
        let (module, start) = (&self.module, lexer.at);
        let opening = Span::new(start, start + 1);
        // Without an early exit, this is compiled to vector instructions.
        let is_hex = |digits: &&str| {
            digits.bytes().fold(digits.len().is_multiple_of(2), |all, byte| all & byte.is_ascii_hexdigit())
        };
        let digits = lexer.string()?.strip_prefix("0x").filter(is_hex);
        let bytes = digits
            .ok_or_else(|| DiagnosticKind::Syntax.error(opening, "expected `0x` and pairs of hexadecimal digits"))?
            .len() as u64
            / 2;
        let has_whole_bytes = |ty| matches!(*module.type_kind(ty), TypeKind::Int { width, .. } | TypeKind::Float { width, .. } if width >= 8 && width.is_power_of_two());
        let element = module.element_type(ty);
        if has_whole_bytes(element)
            && Some(bytes) != module.element_bytes(element)
            && Some(bytes) != module.static_bytes(ty)
        {
            return Err(DiagnosticKind::Syntax
                .error(opening, format!("{bytes} bytes are not the elements of `{}`", module.type_text(ty)))
                .with_help("give the bytes of all elements, or of one that stands for all"));
        }
        Ok(())
    }

    /// Recurses once per dimension.
    fn check_list(&self, lexer: &mut Lexer, shape: &[i64], ty: Type) -> Result<()> {
        let Some((&size, inner)) = shape.split_first() else {
            return self.check_element(lexer, self.module.element_type(ty));
        };
        let (opening, mut count) = (*lexer, 0);
        lexer.expect("[")?;
        while !lexer.eat("]") {
            if count > 0 {
                lexer.expect(",")?;
            }
            self.check_list(lexer, inner, ty)?;
            count += 1;
        }
        if count != size {
            return Err(
                opening.error(format!("this list has {count} items, but `{}` needs {size}", self.module.type_text(ty)))
            );
        }
        Ok(())
    }

    fn check_element(&self, lexer: &mut Lexer, ty: Type) -> Result<()> {
        let (opening, kind) = (*lexer, self.module.type_kind(ty));
        if let &TypeKind::Complex(part) = kind {
            for separator in ["(", ","] {
                lexer.expect(separator)?;
                self.check_element(lexer, part)?;
            }
            return lexer.expect(")");
        }
        if matches!(kind, TypeKind::Int { width: 1, .. }) && (lexer.eat("true") || lexer.eat("false")) {
            return Ok(());
        }
        lexer.eat("-");
        let literal = lexer.take(lexer.peek_number().len());
        let fits = match *kind {
            TypeKind::Float { .. } => literal.contains(['.', 'x']),
            TypeKind::Int { width: width @ ..127, .. } => {
                integer_value(literal).is_some_and(|value| value < 1 << width)
            }
            _ => !literal.is_empty() && !literal.contains('.'),
        };
        if fits {
            Ok(())
        } else {
            Err(opening.error(opening.expected(&format!("a value of type `{}`", self.module.type_text(ty))).message))
        }
    }
}
