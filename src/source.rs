//! A named text, and diagnostics shown on its lines.

use std::sync::Arc;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use crate::diagnostic::{Diagnostic, Severity, Span};

/// The bytes shown on each side of a fault. A line of weights can have millions.
const CONTEXT: usize = 4096;

/// The text of a file, with the name that messages give it. Cloning it does not copy the text.
#[derive(Clone, Debug)]
pub struct Source {
    name: String,
    pub(crate) text: Arc<String>,
}

impl Source {
    /// `name` is only shown, never opened.
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Source {
        Source { name: name.into(), text: Arc::new(text.into()) }
    }

    /// The name that messages give it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The text.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// A diagnostic about this text, with its file, line and column, and the line itself.
    pub fn render(&self, diagnostic: &Diagnostic) -> String {
        render(diagnostic, Some(self), &Renderer::plain())
    }

    fn excerpt<'a>(&'a self, group: Group<'a>, span: Span) -> Group<'a> {
        let text = self.text();
        let (line, column) = span.line_and_column(text);
        let start = text.floor_char_boundary(span.range().start);
        let before = &text[text.floor_char_boundary(start.saturating_sub(CONTEXT))..start];
        let before = before.rsplit(['\n', '\u{feff}']).next().unwrap_or(before);
        let after = &text[start..text.floor_char_boundary(start + CONTEXT)];
        let after = after.split(['\n', '\r']).next().unwrap_or(after);
        let marked = before.len()..before.len() + after.floor_char_boundary(span.range().len());
        let snippet = Snippet::source(&text[start - before.len()..start + after.len()])
            .line_start(line)
            .annotation(AnnotationKind::Primary.span(marked));
        if text[..start - before.len()].ends_with('\n') || before.len() == start {
            return group.element(snippet.path(&self.name));
        }
        // The snippet would count columns from where it was cut.
        group.element(Origin::path(&self.name).line(line).char_column(column)).element(snippet)
    }
}

pub(crate) fn render(diagnostic: &Diagnostic, source: Option<&Source>, renderer: &Renderer) -> String {
    let level = if diagnostic.severity == Severity::Error { Level::ERROR } else { Level::WARNING };
    let mut group = Group::with_title(level.primary_title(format!("{diagnostic} [{}]", diagnostic.kind.name())));
    group = match (source, diagnostic.span) {
        (Some(source), Some(span)) => source.excerpt(group, span),
        (Some(source), None) => group.element(Origin::path(&source.name)),
        (None, _) => group,
    };
    renderer.render(&[group.elements(diagnostic.help.iter().map(|help| Level::HELP.message(help)))])
}
