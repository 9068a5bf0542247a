//! `--split-input-file`: the pieces of a file, each rewritten as if it stood alone.

use std::io::{self, Write};
use std::ops::Range;

use super::failure;
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::{PrintStyle, Rewriter, Rewritten, Source};

const MARKER: &str = "// -----";

pub(super) struct Piece {
    pub range: Range<usize>,
    pub lines_before: usize,
}

/// The text between marker lines. A longer run of dashes is a marker too.
pub(super) fn split(text: &str) -> Vec<Piece> {
    let (mut pieces, mut start, mut lines_before, mut at) = (Vec::new(), 0, 0, 0);
    for (index, line) in text.split_inclusive('\n').enumerate() {
        if line.trim_start_matches('\u{feff}').trim_start().starts_with(MARKER) {
            pieces.push(Piece { range: start..at, lines_before });
            (start, lines_before) = (at + line.len(), index + 1);
        }
        at += line.len();
    }
    pieces.push(Piece { range: start..at, lines_before });
    pieces
}

/// Rewrites one piece. Its errors and warnings have their places in the whole of `source`.
pub(super) fn rewrite(rewriter: &Rewriter, source: &Source, piece: Range<usize>) -> Result<Rewritten> {
    if piece.len() == source.text().len() {
        return rewriter.rewrite(source);
    }
    let relocate = |diagnostic: &mut Diagnostic| {
        let range = diagnostic.span.unwrap_or_default().range();
        diagnostic.span = Some(Span::new(piece.start + range.start, piece.start + range.end));
    };
    let mut result = rewriter.rewrite(&Source::new(source.name(), &source.text()[piece.clone()]));
    match &mut result {
        Ok(rewritten) => rewritten.outcome.warnings.iter_mut().for_each(relocate),
        Err(error) => relocate(error),
    }
    result
}

/// Writes the pieces that did not fail, with the markers between all of them.
pub(super) fn write(
    source: &Source,
    pieces: &[Piece],
    results: &[failure::Result<Option<Rewritten>>],
    out: &mut dyn Write,
) -> io::Result<()> {
    let is_lossless = results.iter().flatten().flatten().all(|rewritten| rewritten.style == PrintStyle::Lossless);
    for (index, result) in results.iter().enumerate() {
        result.iter().flatten().try_for_each(|rewritten| rewritten.write_to(&mut *out))?;
        match pieces.get(index + 1) {
            Some(next) if is_lossless => {
                out.write_all(&source.text().as_bytes()[pieces[index].range.end..next.range.start])?
            }
            Some(_) => writeln!(out, "{MARKER}")?,
            None => {}
        }
    }
    Ok(())
}
