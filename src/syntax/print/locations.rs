//! The `loc(…)` after an op or an argument.

use std::fmt::Write;

use super::output::Printer;
use crate::diagnostic::Span;
use crate::ir::{Module, Op, Value};
use crate::syntax::lexer::Lexer;
use crate::syntax::options::{Place, PrintStyle};

/// Turns offsets in the source into lines and columns of its file.
pub(super) struct Lines {
    /// As the inside of a string literal.
    file: String,
    before: usize,
    starts: Vec<usize>,
}

impl Lines {
    pub fn new(source: &str, place: &Place) -> Lines {
        let mut file = String::new();
        for byte in place.file.bytes() {
            match byte {
                b' '..=b'~' if !matches!(byte, b'"' | b'\\') => file.push(byte.into()),
                _ => _ = write!(file, "\\{byte:02X}"),
            }
        }
        let later = memchr::memchr_iter(b'\n', source.as_bytes()).map(|at| at + 1);
        Lines { file, before: place.lines_before, starts: std::iter::once(0).chain(later).collect() }
    }

    /// None stands for the file as a whole.
    fn location(&self, offset: Option<usize>) -> String {
        let (line, column) = offset.map_or((0, 0), |offset| {
            let line = self.starts.partition_point(|&start| start <= offset);
            (self.before + line, offset - self.starts[line - 1] + 1)
        });
        format!(" loc(\"{}\":{line}:{column})", self.file)
    }
}

/// Whether a location in the source needs the definition of an alias.
pub(super) fn name_aliases(module: &Module) -> bool {
    let mut written = module.source_map.locations.values().chain(module.source_map.argument_locations.values());
    written.any(|location| module.source()[location.range()].contains(['#', '!']))
}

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
            (None, Some(lines)) => {
                self.text += &lines.location((op != module.root()).then(|| name_offset(module, op)));
            }
            _ => {}
        }
    }
}
