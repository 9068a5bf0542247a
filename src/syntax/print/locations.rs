//! The `loc(…)` after an op or an argument.

use super::output::Printer;
use crate::diagnostic::Span;
use crate::ir::{Module, Op, Value};
use crate::syntax::lexer::Lexer;
use crate::syntax::options::PrintStyle;

/// Where the op's name starts, which is the place that MLIR gives it.
fn name_offset(module: &Module, op: Op) -> usize {
    let mut lexer = Lexer::new(module.source(), module.span(op).start as usize);
    if lexer.sees("%") {
        while !lexer.is_done() && !lexer.eat("=") {
            lexer.advance(lexer.token().len());
        }
    }
    lexer.at
}

/// Whether what follows a verbatim op may be more of its text, and not an op that lacks its dialect.
fn may_go_on(module: &Module, op: Op) -> bool {
    let is_bare = |next: Op| {
        module.is_verbatim(next) && !Lexer::new(module.source(), name_offset(module, next)).token().contains('.')
    };
    module.is_verbatim(op) && module.next_op(op).is_some_and(is_bare)
}

impl Printer<'_> {
    /// An op that was made for another has that one's location.
    pub fn op_location(&mut self, op: Op) {
        let written = self.module.source_map.locations.get(&self.module.span(op).start);
        self.location(written.filter(|_| op != self.module.root()), op);
    }

    pub fn argument_location(&mut self, argument: Value) {
        match self.module.source_map.argument_locations.get(&argument) {
            None if self.lines.is_some() => self.op_location(self.module.definer(argument)),
            written => self.location(written, self.module.definer(argument)),
        }
    }

    fn location(&mut self, written: Option<&Span>, op: Op) {
        let module = self.module;
        match (written, &self.lines) {
            (Some(written), lines) if lines.is_some() || self.style == PrintStyle::Lossless => {
                self.put(" ");
                self.put_kept(&module.source()[written.range()]);
            }
            (None, Some(lines)) if !may_go_on(module, op) => {
                self.text += &lines.location((op != module.root()).then(|| name_offset(module, op)));
            }
            _ => {}
        }
    }
}
