//! The IR before and after, and links to the lines of the input.

use maud::{Markup, html};

use crate::diagnostic::Span;
use crate::ir::Map;

/// What is shown of a line of IR, which may hold a model's weights, and of a module.
const LINE_LENGTH: usize = 400;
const LINES: usize = 20_000;

/// The input, and the lines of it that the page links to.
pub(super) struct Listing<'a> {
    lines: Vec<&'a str>,
    starts: Vec<usize>,
    /// By index, each with the anchor of the first thing that links to it.
    cited: Map<usize, String>,
}

fn shortened(line: &str) -> Markup {
    let shown = &line[..line.floor_char_boundary(LINE_LENGTH)];
    html! { (shown) @if shown.len() < line.len() { "…" } }
}

impl<'a> Listing<'a> {
    pub fn new(text: &'a str) -> Listing<'a> {
        let starts = std::iter::once(0).chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        Listing { lines: text.split('\n').map(str::trim_end).collect(), starts, cited: Map::default() }
    }

    fn index(&self, span: Span) -> usize {
        self.starts.partition_point(|&start| start <= span.range().start) - 1
    }

    /// A link to the line, which will link back to `anchor`.
    pub fn link(&mut self, span: Span, anchor: &str) -> Markup {
        let index = self.index(span);
        self.cited.entry(index).or_insert_with(|| anchor.into());
        html! { a.line href={ "#line" (index + 1) } { "line " (index + 1) } }
    }

    pub fn quote(&self, span: Span) -> Markup {
        html! { code { (shortened(self.lines[self.index(span)].trim_start())) } }
    }

    pub fn beside(&self, output: &str) -> Markup {
        let is_costly =
            |line: &str| ["memref.alloc", "memref.copy", "memref.dealloc"].iter().any(|op| line.contains(op));
        html! { div.sides {
            div {
                h3 { "Before" }
                pre tabindex="0" {
                    @for (index, line) in self.lines.iter().enumerate() {
                        @if let Some(anchor) = self.cited.get(&index) {
                            span id={ "line" (index + 1) } { a.margin href={ "#" (anchor) } { (index + 1) } (shortened(line)) }
                        } @else if index < LINES {
                            span { i.margin { (index + 1) } (shortened(line)) }
                        } @else if index == LINES || self.cited.contains_key(&(index - 1)) {
                            span { "…" }
                        }
                    }
                }
            }
            div {
                h3 { "After" }
                pre tabindex="0" {
                    @for line in output.lines().take(LINES) { span.costly[is_costly(line)] { (shortened(line)) "\n" } }
                    @if output.lines().nth(LINES).is_some() { "… the first " (LINES) " lines are shown" }
                }
            }
        } }
    }
}
