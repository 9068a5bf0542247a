//! Cuts a rule or op description file into s-expressions that know where they were written.
//!
//! `symbolic_expressions` builds each tree. It knows neither comments nor positions, and recurses,
//! so a first pass gives it one clean form of bounded size at a time.

use symbolic_expressions::Sexp;
use symbolic_expressions::parser::parse_str;

use crate::diagnostic::{Diagnostic, DiagnosticKind, Result, Span};

/// The atoms and lists of one form, at most. This also bounds its depth.
const LARGEST_FORM: usize = 256;
const LARGEST_FILE: usize = 16 << 20;

pub(crate) struct Expr<'a> {
    pub span: Span,
    pub kind: Kind<'a>,
}

pub(crate) enum Kind<'a> {
    Atom(&'a str),
    /// What stands between the quotes.
    Quoted(&'a str),
    List(Vec<Expr<'a>>),
}

/// A top-level expression.
pub(crate) struct Form<'a> {
    pub expr: Expr<'a>,
    /// Its text on one line, evenly spaced and without comments.
    pub text: String,
    /// The comment lines right above it.
    pub doc: String,
}

impl<'a> Expr<'a> {
    pub fn atom(&self) -> Option<&'a str> {
        match self.kind {
            Kind::Atom(atom) => Some(atom),
            _ => None,
        }
    }

    /// The name and the arguments of a list that starts with an atom.
    pub fn call(&self) -> Option<(&'a str, &[Expr<'a>])> {
        let Kind::List(items) = &self.kind else { return None };
        Some((items.first()?.atom()?, &items[1..]))
    }

    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        DiagnosticKind::Syntax.error(self.span, message)
    }
}

/// The forms after the first, which must be `(version N)`. `format` names the kind of file.
pub(crate) fn read_versioned<'a>(text: &'a str, format: &str, known: &str) -> Result<Vec<Form<'a>>> {
    let mut forms = read(text)?.into_iter();
    let first = forms.next();
    match first.as_ref().and_then(|form| form.expr.call()) {
        Some(("version", [version])) if version.atom() == Some(known) => Ok(forms.collect()),
        Some(("version", [version])) => Err(version
            .error(format!("unknown version of the {format} format"))
            .with_help(format!("this bufsat reads version {known}"))),
        _ => {
            let span = first.as_ref().map_or(Span::default(), |form| form.expr.span);
            let error = DiagnosticKind::Syntax.error(span, format!("the {format} file states no version"));
            Err(error.with_help(format!("start it with `(version {known})`")))
        }
    }
}

fn read(text: &str) -> Result<Vec<Form<'_>>> {
    if text.len() > LARGEST_FILE {
        return Err(
            DiagnosticKind::Limit.error(Span::new(0, 0), format!("the file may have at most {LARGEST_FILE} bytes"))
        );
    }
    let (mut forms, mut clean, mut doc) = (Vec::new(), String::new(), Vec::new());
    // The spans of the form's atoms and lists in the order they start, and which lists are open.
    let (mut spans, mut open): (Vec<Span>, Vec<usize>) = Default::default();
    let mut end = text.len() - text.trim_start_matches('\u{feff}').len();
    while let Some(start) = text[end..].find(|c: char| !c.is_whitespace()).map(|skipped| end + skipped) {
        let line_breaks = text[end..start].matches('\n').count();
        if open.is_empty() && line_breaks > 1 {
            doc.clear();
        }
        let is_trailing = line_breaks == 0 && !forms.is_empty();
        end = start
            + token_length(&text[start..])
                .map_err(|message| DiagnosticKind::Syntax.error(Span::new(start, start + 1), message))?;
        let (token, span) = (&text[start..end], Span::new(start, end));
        match token {
            _ if token.starts_with(';') => {
                doc.extend((open.is_empty() && !is_trailing).then(|| token.trim_start_matches(';').trim()));
                continue;
            }
            "(" => open.push(spans.len()),
            ")" => {
                let list = open.pop().ok_or_else(|| DiagnosticKind::Syntax.error(span, "this `)` closes nothing"))?;
                spans[list].end = span.end;
            }
            _ if open.is_empty() => {
                return Err(DiagnosticKind::Syntax.error(span, "expected `(`").with_help("a comment starts with `;`"));
            }
            _ => {}
        }
        spans.extend((token != ")").then_some(span));
        if spans.len() > LARGEST_FORM {
            let error = DiagnosticKind::Limit
                .error(spans[0], format!("this form has more than {LARGEST_FORM} atoms and lists"));
            return Err(error.with_help("look for a missing `)`, or split the rule"));
        }
        let is_tight = token == ")" || clean.is_empty() || clean.ends_with('(');
        clean.extend([if is_tight { "" } else { " " }, token]);
        if open.is_empty() {
            let tree = parse_str(&clean).map_err(|error| DiagnosticKind::Syntax.error(spans[0], error.to_string()))?;
            let expr = locate(&tree, text, &mut spans.drain(..));
            forms.push(Form { expr, text: std::mem::take(&mut clean), doc: std::mem::take(&mut doc).join(" ") });
        }
    }
    match open.last() {
        Some(&list) => Err(DiagnosticKind::Syntax.error(spans[list], "this `(` is never closed")),
        None => Ok(forms),
    }
}

fn token_length(rest: &str) -> std::result::Result<usize, &'static str> {
    match rest.as_bytes()[0] {
        b'(' | b')' => Ok(1),
        b';' => Ok(rest.find(['\n', '\r']).unwrap_or(rest.len())),
        b'"' => match rest[1..].find(['"', '\\', '\n', '\r']).map(|at| (at, rest.as_bytes()[at + 1])) {
            Some((at, b'"')) => Ok(at + 2),
            Some((_, b'\\')) => Err("a string may not hold a backslash"),
            _ => Err("this string does not end on its line"),
        },
        _ => Ok(rest.find(|c: char| c.is_whitespace() || "();\"".contains(c)).unwrap_or(rest.len())),
    }
}

fn locate<'a>(tree: &Sexp, text: &'a str, spans: &mut impl Iterator<Item = Span>) -> Expr<'a> {
    let span = spans.next().unwrap_or_default();
    let kind = match (tree, &text[span.range()]) {
        (Sexp::List(items), _) => Kind::List(items.iter().map(|item| locate(item, text, spans)).collect()),
        (_, token) if token.starts_with('"') => Kind::Quoted(token.trim_matches('"')),
        (_, token) => Kind::Atom(token),
    };
    Expr { span, kind }
}
