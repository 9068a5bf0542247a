//! The names of values and blocks, some of which are used before they are defined.

use cranelift_entity::EntityRef;

use super::bindings::{Binding, Reference};
use super::parser::Parser;
use crate::diagnostic::{DiagnosticKind, Result, Span};
use crate::ir::source::ValueText;
use crate::ir::{Block, Map, Name, Type, Value};
use crate::syntax::phrases::rename_one;

impl Parser<'_> {
    pub fn reference(&mut self) -> Result<Reference> {
        let start = self.lexer.at;
        let name = self.lexer.name(b'%', "a value, such as `%x`")?;
        let mut member = 0;
        if self.lexer.peek() == b'#' && self.lexer.byte(self.lexer.at + 1).is_ascii_digit() {
            member = self.lexer.name(b'#', "a result's number")?.parse().unwrap_or(u32::MAX);
        }
        Ok(Reference { name: self.module.intern(name), member, span: self.lexer.since(start) })
    }

    fn quoted(&self, span: Span) -> &str {
        &self.lexer.text[span.range()]
    }

    /// The value, which must have the type `ty` if the text states one.
    pub fn resolve(&mut self, reference: Reference, ty: Option<Type>) -> Result<Value> {
        let value = match self.scope.bindings[reference.name] {
            Some(binding) => self.member(binding, reference.member, reference.span)?,
            None => {
                let stand_in = || (self.module.add_result(self.scope.stand_ins, self.unknown), reference.span);
                self.scope.early.entry(reference.name).or_default().entry(reference.member).or_insert_with(stand_in).0
            }
        };
        ty.map_or(Ok(()), |ty| self.unify(value, ty, reference.span))?;
        Ok(value)
    }

    fn member(&self, binding: Binding, member: u32, span: Span) -> Result<Value> {
        if member >= binding.count {
            return Err(DiagnosticKind::Syntax
                .error(span, format!("`{}` is past the last result", self.quoted(span)))
                .with_help(format!("the results are numbered from 0 to {}", binding.count - 1)));
        }
        Ok(Value::new(binding.first.index() + member as usize))
    }

    /// A type that an op's syntax hides is learnt from a use.
    fn unify(&mut self, value: Value, ty: Type, span: Span) -> Result<()> {
        let actual = self.module.type_of(value);
        if actual == self.unknown {
            self.module.set_type(value, ty);
        } else if actual != ty && ty != self.unknown {
            let [actual, ty] = [actual, ty].map(|ty| self.module.type_text(ty));
            let message = format!("`{}` has the type `{actual}`, but is used as `{ty}`", self.quoted(span));
            return Err(DiagnosticKind::Syntax
                .error(span, message)
                .with_help("correct the type here, or convert the value first"));
        }
        Ok(())
    }

    /// Gives `name` to `count` values from `first` on.
    pub(super) fn define(&mut self, name: Name, span: Span, first: Value, count: u32) -> Result<()> {
        let binding = Binding { first, count, at: span.start };
        if let Some(earlier) = self.scope.bindings[name].replace(binding) {
            return Err(DiagnosticKind::Syntax
                .error(span, format!("`%{}` is defined twice", self.module.str(name)))
                .with_help(rename_one(self.lexer.text, earlier.at, span.start)));
        }
        self.scope.defined.push(name);
        for member in 0..count {
            let text = ValueText { name, member: (count > 1).then_some(member) };
            let value = self.member(binding, member, span)?;
            self.source_map.values[value] = Some(text);
            self.module.set_value_name(value, Some(name));
        }
        if self.scope.early.is_empty() {
            return Ok(());
        }
        for (member, (stand_in, used_at)) in self.scope.early.remove(&name).unwrap_or_default() {
            let value = self.member(binding, member, used_at)?;
            self.unify(value, self.module.type_of(stand_in), used_at)?;
            self.module.replace_uses(stand_in, value);
        }
        Ok(())
    }

    /// Fails if a value that was first used at or after `start` is still not defined.
    pub fn check_defined_since(&self, start: usize) -> Result<()> {
        let uses = self.scope.early.values().flat_map(Map::values).map(|&(_, span)| span);
        match uses.filter(|span| span.range().start >= start).min() {
            Some(span) => Err(DiagnosticKind::Syntax
                .error(span, format!("`{}` is not defined", self.quoted(span)))
                .with_help("check its spelling; a value that is defined in a region is not visible outside it")),
            None => Ok(()),
        }
    }

    /// The block that `^name` stands for, and whether it has been defined.
    pub(super) fn label(&mut self) -> Result<(Name, &mut (Block, Option<Span>))> {
        let start = self.lexer.at;
        let name = self.lexer.name(b'^', "a block, such as `^bb1`")?;
        let (name, span) = (self.module.intern(name), self.lexer.since(start));
        let region = self.scope.labels.region.unwrap_or(self.module.regions(self.module.root())[0]);
        Ok((name, self.scope.labels.blocks.entry(name).or_insert_with(|| (self.module.add_block(region), Some(span)))))
    }

    pub fn target(&mut self) -> Result<Block> {
        Ok(self.label()?.1.0)
    }

    pub(super) fn check_labels(&self) -> Result<()> {
        match self.scope.labels.blocks.values().filter_map(|&(_, used_at)| used_at).min() {
            Some(span) => Err(DiagnosticKind::Syntax
                .error(span, format!("the block `{}` is not defined", self.quoted(span)))
                .with_help("a branch can only go to a block of its own region")),
            None => Ok(()),
        }
    }
}
