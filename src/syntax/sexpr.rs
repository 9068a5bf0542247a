//! Cuts a rule or op description file into s-expressions that know where they were written.

use crate::diagnostic::{Diagnostic, DiagnosticKind, Result, Span};

/// The atoms and lists of one form, at most. This also bounds its depth.
const LARGEST_FORM: usize = 1024;
const LARGEST_FILE: usize = 16 << 20;

pub(crate) struct Expr<'a> {
    pub span: Span,
    pub kind: Kind<'a>,
}

pub(crate) enum Kind<'a> {
    Atom(&'a str),
    /// What stands between the quotes.
    Quoted(&'a str),
    /// MLIR text in braces.
    Braced,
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
pub(crate) fn read_versioned<'a>(text: &'a str, format: &str, versions: &[&str]) -> Result<Vec<Form<'a>>> {
    let (mut forms, known) = (read(text, 0)?.into_iter(), versions[versions.len() - 1]);
    let first = forms.next();
    match first.as_ref().and_then(|form| form.expr.call()) {
        Some(("version", [version])) if version.atom().is_some_and(|version| versions.contains(&version)) => {
            Ok(forms.collect())
        }
        Some(("version", [version])) => Err(version
            .error(format!("unknown version of the {format} format"))
            .with_help(format!("this bufsat reads version {}", versions.join(" or ")))),
        _ => {
            let span = first.as_ref().map_or(Span::default(), |form| form.expr.span);
            let error = DiagnosticKind::Syntax.error(span, format!("the {format} file states no version"));
            Err(error.with_help(format!("start it with `(version {known})`")))
        }
    }
}

/// The forms from the byte `from` on.
pub(crate) fn read(text: &str, from: usize) -> Result<Vec<Form<'_>>> {
    if text.len() > LARGEST_FILE {
        return Err(
            DiagnosticKind::Limit.error(Span::new(0, 0), format!("the file may have at most {LARGEST_FILE} bytes"))
        );
    }
    let (mut forms, mut clean, mut doc) = (Vec::new(), String::new(), Vec::new());
    // The lists that are open, each with its start and its items so far.
    let (mut open, mut size): (Vec<(Span, Vec<Expr>)>, usize) = Default::default();
    let mut end = text.len() - text[from..].trim_start_matches('\u{feff}').len();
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
        if token.starts_with(';') {
            doc.extend((open.is_empty() && !is_trailing).then(|| token.trim_start_matches(';').trim()));
            continue;
        }
        let is_tight = token == ")" || clean.is_empty() || clean.ends_with('(');
        clean.extend([if is_tight { "" } else { " " }, &token.split_whitespace().collect::<Vec<&str>>().join(" ")]);
        size += usize::from(token != ")");
        if size > LARGEST_FORM {
            let error = DiagnosticKind::Limit
                .error(open[0].0, format!("this form has more than {LARGEST_FORM} atoms and lists"));
            return Err(error.with_help("look for a missing `)`, or split the rule"));
        }
        let inside = || &token[1..token.len() - 1];
        let expr: Expr = match token.as_bytes()[0] {
            b'(' => {
                open.push((span, Vec::new()));
                continue;
            }
            b')' => {
                let (first, items) =
                    open.pop().ok_or_else(|| DiagnosticKind::Syntax.error(span, "this `)` closes nothing"))?;
                Expr { span: Span { end: span.end, ..first }, kind: Kind::List(items) }
            }
            _ if open.is_empty() => {
                return Err(DiagnosticKind::Syntax.error(span, "expected `(`").with_help("a comment starts with `;`"));
            }
            b'"' => Expr { span, kind: Kind::Quoted(inside()) },
            b'{' => Expr { span, kind: Kind::Braced },
            _ => Expr { span, kind: Kind::Atom(token) },
        };
        match open.last_mut() {
            Some((_, items)) => items.push(expr),
            None => {
                size = 0;
                forms.push(Form { expr, text: std::mem::take(&mut clean), doc: std::mem::take(&mut doc).join(" ") });
            }
        }
    }
    open.last().map_or(Ok(forms), |&(span, _)| Err(DiagnosticKind::Syntax.error(span, "this `(` is never closed")))
}

fn token_length(rest: &str) -> std::result::Result<usize, &'static str> {
    match rest.as_bytes()[0] {
        b'(' | b')' => Ok(1),
        b';' => Ok(rest.find(['\n', '\r']).unwrap_or(rest.len())),
        b'{' => braced_length(rest).ok_or("this `{` is never closed"),
        b'"' => match rest[1..].find(['"', '\\', '\n', '\r']).map(|at| (at, rest.as_bytes()[at + 1])) {
            Some((at, b'"')) => Ok(at + 2),
            Some((_, b'\\')) => Err("a string may not hold a backslash"),
            _ => Err("this string does not end on its line"),
        },
        _ => Ok(rest.find(|c: char| c.is_whitespace() || "();\"".contains(c)).unwrap_or(rest.len())),
    }
}

/// From the `{` that starts `rest` to the `}` that matches it.
pub(crate) fn braced_length(rest: &str) -> Option<usize> {
    let mut depth: usize = 0;
    let closes = |byte: u8| {
        depth = depth + usize::from(byte == b'{') - usize::from(byte == b'}');
        depth == 0
    };
    rest.bytes().position(closes).map(|at| at + 1)
}
