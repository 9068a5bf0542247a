//! The blobs of the `{-# … #-}` sections, which `dense_resource<…>` names.

use super::lexer::Lexer;
use crate::diagnostic::{Result, Span};
use crate::ir::Set;
use crate::ir::source::SourceMap;

const KEYWORD: &str = "dense_resource";

/// An entry of `dialect_resources: { builtin: { … } }`.
pub(crate) struct Blob<'s> {
    pub name: &'s str,
    /// The text between the quotes: `0x`, four bytes of alignment, and the data.
    pub value: &'s str,
    /// From the name to the closing quote.
    pub span: Span,
    /// Where the next entry of its list starts.
    next: Option<usize>,
}

pub(crate) fn blobs<'s>(source: &'s str, map: &SourceMap) -> Result<Vec<Blob<'s>>> {
    let mut blobs: Vec<Blob> = Vec::new();
    for section in &map.resources {
        let mut lexer = Lexer::new(source, section.range().start + "{-#".len());
        while !lexer.sees("#-}") {
            let kind: &str = key(&mut lexer)?;
            lexer.expect("{")?;
            while !lexer.eat("}") {
                let is_wanted: bool = (kind, key(&mut lexer)?) == ("dialect_resources", "builtin");
                lexer.expect("{")?;
                while !lexer.eat("}") {
                    let (start, name) = (lexer.at, key(&mut lexer)?);
                    let value: &str = value(&mut lexer, &map.resource_strings)?;
                    let (span, next) = (lexer.since(start), lexer.eat(",").then_some(lexer.at));
                    blobs.extend(is_wanted.then_some(Blob { name, value, span, next }));
                }
                lexer.eat(",");
            }
            lexer.eat(",");
        }
    }
    Ok(blobs)
}

fn name<'s>(lexer: &mut Lexer<'s>) -> Result<&'s str> {
    if lexer.peek() == b'"' { lexer.string() } else { lexer.word("a name or a string") }
}

fn value<'s>(lexer: &mut Lexer<'s>, strings: &[Span]) -> Result<&'s str> {
    match strings.binary_search_by_key(&lexer.at, |string| string.range().start).map(|at| strings[at].range().len()) {
        Ok(length) => Ok(&lexer.take(length)[1..length - 1]),
        Err(_) => name(lexer),
    }
}

fn key<'s>(lexer: &mut Lexer<'s>) -> Result<&'s str> {
    name(lexer).and_then(|name| lexer.expect(":").map(|()| name))
}

/// The blob that the text names, if it starts with `dense_resource<…>`.
pub(crate) fn named_blob(text: &str) -> Option<&str> {
    let mut lexer = Lexer::new(text, 0);
    (lexer.eat(KEYWORD) && lexer.eat("<")).then(|| name(&mut lexer).ok())?
}

/// All the blobs that the text may name.
pub(crate) fn named_blobs(text: &str) -> Set<&str> {
    memchr::memmem::find_iter(text.as_bytes(), KEYWORD).filter_map(|at| named_blob(&text[at..])).collect()
}

/// The text to leave out, in order, so that only the blobs that `stay` do, with the right commas between them.
pub(crate) fn text_of_others(blobs: &[Blob], stays: impl Fn(&Blob) -> bool) -> Vec<Span> {
    let mut spans: Vec<Span> = Vec::new();
    for list in blobs.split_inclusive(|blob| blob.next.is_none()) {
        let (front, tail) = list.split_at(list.iter().rposition(&stays).map_or(0, |last| last + 1));
        let gone = front.iter().filter(|blob| !stays(blob));
        spans.extend(gone.filter_map(|blob| Some(Span::new(blob.span.range().start, blob.next?))));
        if let (Some(first), Some(last)) = (tail.first(), tail.last()) {
            let start: usize = front.last().map_or(first.span.range().start, |kept| kept.span.range().end);
            spans.push(Span::new(start, last.span.range().end));
        }
    }
    spans
}
