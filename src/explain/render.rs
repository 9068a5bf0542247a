//! Shows notes on the lines of the source.

use std::collections::BTreeMap;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use super::note::{Note, Topic};
use crate::source::Source;

/// The bytes of a line that are shown. A line of weights can have millions.
const LONGEST_LINE: usize = 400;

/// Wide enough that the middle of a usual line is not cut out.
const WIDTH: usize = 200;

pub(super) fn notes(source: &Source, notes: &[Note], renderer: &Renderer) -> String {
    let breaks = memchr::memchr_iter(b'\n', source.text().as_bytes()).map(|at| at + 1);
    let first = source.text().len() - source.text().trim_start_matches('\u{feff}').len();
    let line_starts: Vec<usize> = std::iter::once(first).chain(breaks).collect();
    let renderer = renderer.clone().term_width(WIDTH);
    let shown: Vec<String> =
        notes.iter().map(|note| renderer.render(&[group(source, &line_starts, note)]) + "\n").collect();
    shown.join("\n")
}

fn group<'a>(source: &'a Source, line_starts: &[usize], note: &'a Note) -> Group<'a> {
    let level = match note.topic {
        Topic::Signature => Level::INFO.with_name("function"),
        Topic::Choice => Level::NOTE.with_name("choice"),
        Topic::Copy => Level::WARNING.with_name("copy"),
    };
    let text = source.text();
    let mut snippets = BTreeMap::new();
    for (number, (span, label)) in note.labels.iter().enumerate() {
        let line = line_starts.partition_point(|&start| start <= span.range().start).saturating_sub(1);
        let start =
            line_starts[line].max(text.floor_char_boundary(span.range().start.saturating_sub(LONGEST_LINE / 2)));
        let rest = &text[start..text.floor_char_boundary(start + LONGEST_LINE)];
        let shown = rest.split(['\n', '\r']).next().unwrap_or(rest);
        let [from, to] =
            [span.range().start, span.range().end].map(|at| shown.floor_char_boundary(at.saturating_sub(start)));
        let kind = if number == 0 { AnnotationKind::Primary } else { AnnotationKind::Context };
        let (_, _, marks) = snippets.entry(start).or_insert((line, shown, Vec::new()));
        marks.push(kind.span(from..to).label(label));
    }
    let snippets = snippets
        .into_values()
        .map(|(line, shown, marks)| Snippet::source(shown).line_start(line + 1).path(source.name()).annotations(marks));
    let reasons = note.reasons.iter().map(|(kind, reason)| Level::NOTE.with_name(*kind).message(reason));
    Group::with_title(level.primary_title(&note.message)).elements(snippets).elements(reasons)
}
