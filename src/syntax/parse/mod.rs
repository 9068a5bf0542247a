//! The parser. It reads the spellings of every release, and builds ops as MLIR 22 shapes them.

mod affine;
mod attributes;
mod bindings;
mod custom;
mod forms;
mod literals;
mod ops;
mod parser;
mod regions;
mod scope;
mod shown;
mod types;
mod upgrade;
mod verbatim;

use std::sync::Arc;

pub(super) use parser::Parser;
use parser::{DEEPEST_NESTING, Size};

use super::lexer::Lexer;
use super::options::ParseOptions;
use super::phrases::counted;
use super::versions::Evidence;
use crate::diagnostic::{DiagnosticKind, Result, Span};
use crate::ir::source::{Alias, Aliased, RegionText, SourceMap};
use crate::ir::{Map, MlirVersion, Module, TypeKind};

/// The largest file, in bytes. Positions take 32 bits.
pub(crate) const MOST_BYTES: usize = 4_000_000_000;
/// How many types and attributes an alias may stand for, with the aliases in it written out.
const MOST_ALIAS_PARTS: usize = 1_000_000;

/// The type of a value whose op hides it.
pub(super) const UNKNOWN_TYPE: &str = "<<unknown type>>";

pub(super) fn parse(source: &Arc<String>, options: &ParseOptions) -> Result<Module> {
    if source.len() > MOST_BYTES {
        return Err(DiagnosticKind::Limit
            .error(Span::default(), format!("the file is larger than {MOST_BYTES} bytes"))
            .with_help("split it, or move its weights out with `--mlir-elide-resource-strings-if-larger`"));
    }
    let mut parser = Parser::read(source, options, options.version.unwrap_or_default())?;
    let version = options.version.unwrap_or(parser.evidence.version());
    if version != parser.module.version && parser.depends_on_version {
        drop(parser);
        parser = Parser::read(source, options, version)?;
    }
    let Parser { mut module, source_map, .. } = parser;
    module.version = version;
    module.source_map = Arc::new(source_map);
    module.mark_parsed();

    Ok(module)
}

impl<'s> Parser<'s> {
    fn read(source: &'s Arc<String>, options: &ParseOptions, version: MlirVersion) -> Result<Parser<'s>> {
        let mut module = Module::new(source.clone(), crate::dialect::table::classify);
        (module.version, module.descriptions) = (version, options.descriptions.clone());
        let unknown = TypeKind::Opaque(module.intern(UNKNOWN_TYPE));
        let mut parser = Parser {
            lexer: Lexer::new(source, source.len() - source.strip_prefix('\u{feff}').unwrap_or(source).len()),
            source_map: SourceMap::default(),
            evidence: Evidence::NONE,
            index: module.index_type(),
            unknown: module.intern_type(unknown),
            scope: bindings::Scope::new(&mut module),
            module,
            aliases: Map::default(),
            known_types: Map::default(),
            last_type: None,
            depth: 0,
            size: Size::default(),
            depends_on_version: false,

            passed: Vec::new(),
            shown: parser::Shown::default(),
        };
        parser.file()?;
        Ok(parser)
    }

    /// Aliases and resources count as the white space between top-level ops.
    fn file(&mut self) -> Result<()> {
        let region = self.module.regions(self.module.root())[0];
        let (block, open) = (self.module.blocks(region)[0], self.lexer.end);
        self.definitions()?;
        let head = self.end_of_header();
        let mut lead = head;
        while !self.lexer.is_done() {
            lead = self.op(block, lead)?;
            self.definitions()?;
        }
        let [open, head, tail, close] = [open, head, lead, self.lexer.text.len()].map(|at| at as u32);
        self.source_map.regions[region] = RegionText { open, head, tail, close };
        self.check_labels()?;
        self.check_defined_since(0)?;
        self.settle_shown_types();
        self.check_passed()
    }

    /// Where new ops go before the first one. Comments after the last blank line belong to that op.
    fn end_of_header(&self) -> usize {
        let gap = &self.lexer.text[self.lexer.end..self.lexer.at];
        let mut breaks = gap.rmatch_indices('\n').map(|(at, _)| at);
        let ends_blank_line = |&at: &usize| gap[..at].trim_end_matches([' ', '\t', '\r']).ends_with('\n');
        let last = breaks.clone().find(ends_blank_line).or(breaks.next());
        self.lexer.end + last.map_or(0, |at| at - usize::from(gap[..at].ends_with('\r')))
    }

    /// The IR does not keep where one successor's values end, so this cannot wait for the verifier.
    fn check_passed(&self) -> Result<()> {
        match self.passed.iter().find(|&&(block, count, _)| self.module.args(block).len() != count) {
            Some(&(block, count, span)) => {
                let taken = counted(self.module.args(block).len(), "argument");
                Err(DiagnosticKind::Syntax
                    .error(span, format!("this block takes {taken}, but is given {count}"))
                    .with_help("pass one value for each argument, as in `^next(%x : f32)`"))
            }
            None => Ok(()),
        }
    }

    fn definitions(&mut self) -> Result<()> {
        loop {
            let start = self.lexer.at;
            match self.lexer.peek() {
                b'#' | b'!' => self.alias_definition()?,
                b'{' if self.lexer.sees("{-#") => {
                    self.lexer.resources(&mut self.source_map.resource_strings)?;
                    self.source_map.resources.push(self.lexer.since(start));
                }
                _ => return Ok(()),
            }
        }
    }

    fn alias_definition(&mut self) -> Result<()> {
        let (start, sigil) = (self.lexer.at, self.lexer.peek());
        self.lexer.name(sigil, "the name of an alias")?;
        let name = self.lexer.since(start);
        self.lexer.expect("=")?;
        self.size = Size::default();
        let meaning = if sigil == b'!' { Aliased::Type(self.ty()?) } else { Aliased::Attr(self.attribute()?) };
        let text = &self.lexer.text[name.range()];
        if self.size.parts > MOST_ALIAS_PARTS && self.size.parts > self.lexer.at - start {
            return Err(DiagnosticKind::Limit
                .error(name, format!("`{text}` stands for more than {MOST_ALIAS_PARTS} parts"))
                .with_help("build it from fewer aliases"));
        }
        if self.aliases.insert(text, (meaning, self.size)).is_some() {
            return Err(DiagnosticKind::Syntax
                .error(name, format!("the alias `{text}` is defined twice"))
                .with_help("rename or remove one definition"));
        }
        self.source_map.aliases.push(Alias { name, definition: self.lexer.since(start), meaning });
        Ok(())
    }

    /// The meaning of the alias that was just read from `start` on.
    fn alias(&mut self, start: usize) -> Result<Aliased> {
        let span = self.lexer.since(start);
        let name = &self.lexer.text[span.range()];
        let &(meaning, size) = self.aliases.get(name).ok_or_else(|| {
            DiagnosticKind::Syntax
                .error(span, format!("the alias `{name}` is not defined"))
                .with_help(format!("define it before this op, as `{name} = …`"))
        })?;
        self.size.parts = self.size.parts.saturating_add(size.parts);
        self.reach(self.depth + size.depth - 1)?;
        Ok(meaning)
    }

    /// Notes whether text that is kept as written needs an alias.
    fn keep(&mut self, text: &str) {
        if !self.source_map.keeps_alias_uses && !self.aliases.is_empty() {
            let names_alias = |at| self.aliases.contains_key(Lexer::new(text, at).token());
            self.source_map.keeps_alias_uses = memchr::memchr2_iter(b'#', b'!', text.as_bytes()).any(names_alias);
        }
    }

    fn reach(&mut self, depth: usize) -> Result<()> {
        self.size.depth = self.size.depth.max(depth);
        if depth > DEEPEST_NESTING {
            return Err(self
                .lexer
                .error(format!("regions, types and attributes are nested more than {DEEPEST_NESTING} deep"))
                .with_kind(DiagnosticKind::Limit)
                .with_help("move the inner regions into functions of their own"));
        }
        Ok(())
    }

    /// Every recursion of the parser passes through here.
    pub fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.depth += 1;
        self.size.parts = self.size.parts.saturating_add(1);
        self.reach(self.depth)?;
        let result = read(self);
        self.depth -= 1;
        result
    }

    /// One or more items with commas between them.
    pub fn separated(&mut self, mut item: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        loop {
            item(self)?;
            if !self.lexer.eat(",") {
                return Ok(());
            }
        }
    }

    /// Any number of items, up to the token `close`, which is not taken.
    pub fn until<T>(&mut self, close: &str, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        if !self.lexer.sees(close) {
            self.separated(|parser| item(parser).map(|item| items.push(item)))?;
        }
        if self.lexer.sees(close) { Ok(items) } else { Err(self.lexer.expected(&format!("`,` or `{close}`"))) }
    }

    /// Any number of items between two `brackets`, such as `"()"`.
    pub fn list<T>(&mut self, brackets: &str, item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        self.lexer.expect(&brackets[..1])?;
        let items = self.until(&brackets[1..], item)?;
        self.lexer.advance(1);
        Ok(items)
    }
}
