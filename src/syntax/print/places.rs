//! Tables of where things stand in the source: its lines, and the definitions of its aliases.

use std::fmt::Write;

use crate::ir::{Map, Module};
use crate::syntax::lexer::Lexer;
use crate::syntax::options::Place;

/// By name, where an alias is defined and the text that it stands for.
#[derive(Default)]
pub(super) struct Definitions<'m>(pub Map<&'m str, (u32, &'m str)>);

impl<'m> Definitions<'m> {
    pub fn of(module: &'m Module) -> Definitions<'m> {
        let source = module.source().as_str();
        let definitions = module.source_map.aliases.iter().map(|alias| {
            let mut lexer = Lexer::new(&source[..alias.definition.end as usize], alias.name.end as usize);
            lexer.eat("=");
            (&source[alias.name.range()], (alias.name.start, &lexer.text[lexer.at..]))
        });
        Definitions(definitions.collect())
    }
}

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
    pub fn location(&self, offset: Option<usize>) -> String {
        let (line, column) = offset.map_or((0, 0), |offset| {
            let line = self.starts.partition_point(|&start| start <= offset);
            (self.before + line, offset - self.starts[line - 1] + 1)
        });
        format!(" loc(\"{}\":{line}:{column})", self.file)
    }
}

/// Whether a location in the source needs the definition of an alias.
pub(super) fn locations_name_aliases(module: &Module) -> bool {
    let mut written = module.source_map.locations.values().chain(module.source_map.argument_locations.values());
    written.any(|location| module.source()[location.range()].contains(['#', '!']))
}
