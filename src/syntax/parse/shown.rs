//! The types that the text of a verbatim op shows, by the habits that custom forms share.
//!
//! Only the op's dialect knows what its text means, so a type that a use states prevails.

use super::parser::Parser;
use crate::diagnostic::{Result, Span};
use crate::ir::source::Hole;
use crate::ir::{List, Op, Type, TypeKind, Value};
use crate::syntax::lexer::Lexer;

/// Where the tokens that may lead to types stand, outside all brackets. Each is the last of its kind.
#[derive(Default)]
pub(super) struct Marks<'s> {
    colon: Option<Lexer<'s>>,
    /// `->` or `to`.
    arrow: Option<Lexer<'s>>,
    ins: Option<Lexer<'s>>,
    outs: Option<Lexer<'s>>,
}

impl<'s> Marks<'s> {
    pub fn note(&mut self, token: &str, at: Lexer<'s>) {
        *match token {
            ":" => &mut self.colon,
            "->" | "to" => &mut self.arrow,
            "ins" => &mut self.ins,
            "outs" => &mut self.outs,
            _ => return,
        } = Some(at);
    }
}

/// An operand in `ins(…)` or `outs(…)`: its position, its type, and where that is written.
type Listed = (usize, Type, Span);

impl<'s> Parser<'s> {
    /// For an op that has just been read, and whose `holes` are in order. Returns further holes for its types.
    pub(super) fn show_types(&mut self, op: Op, marks: &Marks<'s>, holes: &[(Span, Hole)]) -> Vec<(Span, Hole)> {
        let (operands, results) = (self.module.operands(op).to_vec(), self.module.results(op).to_vec());
        let signature = self.reread(marks.colon, |parser| parser.spanned(Parser::function_type));
        if let Some(((inputs, outputs), span)) = signature.filter(|((_, outputs), _)| outputs.len() == results.len()) {
            self.shown.extend(results.into_iter().zip(outputs));
            if inputs.len() != operands.len() {
                return Vec::new();
            }
            let is_in_order = operands.iter().zip(&inputs).all(|(&operand, &ty)| self.may_have_type(operand, ty));
            self.shown.extend(operands.into_iter().zip(inputs));
            return Vec::from_iter(is_in_order.then_some((span, Hole::Signature)));
        }
        let [ins, outs] = [marks.ins, marks.outs].map(|mark| self.reread(mark, |it| it.listed(holes)).flatten());
        let arrow = self.reread(marks.arrow, |parser| parser.spanned(Parser::result_types));
        let arrow = arrow.filter(|(types, _)| types.len() == results.len());
        let types: Vec<Type> = match (&arrow, &outs) {
            (Some((types, _)), _) => types.clone(),
            (None, Some(outs)) if outs.len() == results.len() => outs.iter().map(|listed| listed.1).collect(),
            _ => self.trailing_types(op, marks),
        };
        self.shown.extend(results.into_iter().zip(types));
        let Some(outs) = outs else { return Vec::new() };
        let listed: Vec<Listed> = ins.into_iter().flatten().chain(outs).collect();
        self.shown.extend(listed.iter().map(|&(index, ty, _)| (operands[index], ty)));
        let arrow =
            arrow.zip(marks.arrow).map(|((_, span), mark)| (Span::new(mark.end, span.range().end), Hole::Arrow));
        listed.into_iter().map(|(index, _, span)| (span, Hole::OperandType(index))).chain(arrow).collect()
    }

    /// The type of a region's argument that was just read, if it is written as `%x: type` or `%x = %init`.
    pub(super) fn argument_type(&mut self) -> Option<Type> {
        if self.lexer.byte(self.lexer.end) == b':' {
            return self.reread(Some(self.lexer), Parser::ty);
        }
        let init = self.reread(Some(self.lexer).filter(|lexer| lexer.sees("=")), Parser::reference)?;
        let init: Value = self.scope.is_defined(init.name).then(|| self.resolve(init, None).ok())??;
        Some(self.shown_type(init)).filter(|&ty| ty != self.unknown)
    }

    /// Gives each value whose type no use has stated the one that was shown first.
    pub(super) fn settle_shown_types(&mut self) {
        for (value, ty) in std::mem::take(&mut self.shown.0) {
            if self.module.type_of(value) == self.unknown {
                self.module.set_type(value, ty);
            }
        }
    }

    fn shown_type(&self, value: Value) -> Type {
        let stated = self.module.type_of(value);
        self.shown.0.get(&value).copied().filter(|_| stated == self.unknown).unwrap_or(stated)
    }

    fn may_have_type(&self, value: Value, ty: Type) -> bool {
        [ty, self.unknown].contains(&self.shown_type(value))
    }

    /// The results' types, if a list after `:` is likely to end with them: that of an allocation, or tensors only.
    fn trailing_types(&mut self, op: Op, marks: &Marks<'s>) -> Vec<Type> {
        let mut types = self.reread(marks.colon, Parser::result_types).unwrap_or_default();
        let count = self.module.results(op).len();
        if self.module.allocator(op).is_some() {
            types.retain(|&ty| self.module.memref(ty).is_some());
        } else if types.len() > count && types.len() == self.module.operands(op).len() {
            // These are the operands' own.
            types.clear();
        } else if types.iter().all(|&ty| self.module.is_tensor_type(ty)) && types.len() >= count {
            types.drain(..types.len() - count);
        } else {
            types.clear();
        }
        if let Some(token) = self.module.token_type(op).filter(|_| types.len() + 1 == count) {
            let token = TypeKind::Opaque(self.module.intern(token));
            types.push(self.module.intern_type(token));
        }
        types
    }

    /// What `read` makes of the text after the token at `mark`. The parser stays where it is.
    fn reread<T>(&mut self, mark: Option<Lexer<'s>>, read: impl FnOnce(&mut Self) -> Result<T>) -> Option<T> {
        let (lexer, depth) = (std::mem::replace(&mut self.lexer, mark?), self.depth);
        self.lexer.advance(self.lexer.token().len());
        let found = read(self);
        (self.lexer, self.depth) = (lexer, depth);
        found.ok()
    }

    fn spanned<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<(T, Span)> {
        let start = self.lexer.at;
        Ok((read(self)?, self.lexer.since(start)))
    }

    /// Types with commas between them, in parentheses or not.
    fn result_types(&mut self) -> Result<Vec<Type>> {
        if self.lexer.sees("(") {
            return self.result_list();
        }
        let mut types = Vec::new();
        self.separated(|parser| parser.ty().map(|ty| types.push(ty)))?;
        Ok(types)
    }

    /// `(%a, %b : type, type)`.
    fn listed(&mut self, holes: &[(Span, Hole)]) -> Result<Option<List<Listed>>> {
        self.lexer.expect("(")?;
        let references = self.until(":", Parser::reference)?;
        self.lexer.expect(":")?;
        let types = self.until(")", |parser| parser.spanned(Parser::ty))?;
        let position = |span: Span| match holes[holes.binary_search_by_key(&span, |hole| hole.0).ok()?].1 {
            Hole::Operand(index) => Some(index),
            _ => None,
        };
        let listed = references.iter().zip(&types).map(|(value, &(ty, span))| Some((position(value.span)?, ty, span)));
        Ok(listed.collect::<Option<_>>().filter(|_| references.len() == types.len()))
    }
}
