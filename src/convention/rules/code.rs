//! The code of a convention's sides: expressions, and MLIR text with holes.

use crate::diagnostic::{DiagnosticKind, Result, Span, nearest};
use crate::syntax::sexpr::{self, Expr, Kind};

/// Declares the functions of the code, each with how many arguments it takes if that is fixed.
macro_rules! forms {
    ($($form:ident $name:literal $arity:expr,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Form { $($form,)* }

        const FORMS: &[(Form, &str, Option<usize>)] = &[$((Form::$form, $name, $arity),)*];
    };
}

forms! {
    List "list" None,
    Nth "nth" Some(2),
    Reverse "reverse" Some(1),
    Repeat "repeat" Some(2),
    Length "length" Some(1),
    Dynamic "dynamic" Some(1),
    Fill "fill" Some(2),
    Add "+" Some(2),
    Subtract "-" Some(2),
    Multiply "*" Some(2),
    Product "product" Some(1),
    Index "index" Some(1),
    Rank "rank" Some(1),
    Shape "shape" Some(1),
    ElementType "element-type" Some(1),
    ElementCount "element-count" Some(1),
    WithShape "with-shape" Some(2),
    Identity "identity" Some(1),
    Strided "strided" Some(1),
    Arg "arg" Some(1),
    Result "result" Some(1),
    Sizes "sizes" Some(1),
    Alloc "alloc" Some(2),
    Duplicate "duplicate" Some(1),
    Cast "cast" Some(2),
    Reshape "reshape" Some(2),
    Slice "slice" Some(3),
    Copy "copy" Some(2),
    LoadAll "load-all" Some(1),
    StoreAll "store-all" Some(2),
}

#[derive(Debug)]
pub(crate) struct Code {
    /// In the rule file, counted from one.
    pub line: usize,
    pub kind: CodeKind,
}

#[derive(Debug)]
pub(crate) enum CodeKind {
    Number(i64),
    /// With its sign: `%` for a value, `!` for that value's type, `?` for a variable.
    Name(String),
    Call(Form, Vec<Code>),
    Let(String, Box<Code>),
    /// Ops where it is a statement, and a type where it is an argument.
    Mlir(Vec<Piece>),
}

#[derive(Debug)]
pub(crate) enum Piece {
    Text(String),
    /// `%name` or `!name`, which the text itself may define.
    Name(String),
    Hole(Code),
}

impl Form {
    pub fn name(self) -> &'static str {
        FORMS[self as usize].1
    }
}

impl Code {
    /// `file` is the text that the expression's spans are in.
    pub(super) fn parse(file: &str, expr: &Expr) -> Result<Code> {
        let kind: CodeKind = match (&expr.kind, expr.call()) {
            (Kind::Atom(name), _) if name.len() > 1 && name.starts_with(['%', '!', '?']) => {
                CodeKind::Name((*name).into())
            }
            (Kind::Atom(atom), _) => CodeKind::Number(atom.parse().map_err(|_| {
                expr.error(format!("`{atom}` is no number and no name"))
                    .with_help(format!("write `%{atom}` for a value, or `{{{atom}}}` for a type"))
            })?),
            (Kind::Braced, _) => CodeKind::Mlir(pieces(file, expr.span.range().start + 1, expr.span.range().end - 1)?),
            (_, Some(("let", [name, value]))) => {
                CodeKind::Let(value_name(name)?.into(), Box::new(Code::parse(file, value)?))
            }
            (_, Some(("let", _))) => return Err(expr.error("expected `(let %NAME EXPRESSION)`")),
            (_, Some((name, arguments))) => {
                let &(form, _, arity) = FORMS.iter().find(|form| form.1 == name).ok_or_else(|| {
                    let meant: &str = nearest(name, FORMS.iter().map(|form| form.1)).unwrap_or_default();
                    expr.error(format!("unknown function `{name}`"))
                        .with_help(format!("did you mean `{meant}`? Write any other op as MLIR, in braces"))
                })?;
                if let Some(arity) = arity.filter(|&arity| arity != arguments.len()) {
                    return Err(expr.error(format!("`{name}` takes {arity} argument(s), not {}", arguments.len())));
                }
                CodeKind::Call(
                    form,
                    arguments.iter().map(|argument| Code::parse(file, argument)).collect::<Result<_>>()?,
                )
            }
            (Kind::Quoted(_) | Kind::List(_), None) => {
                return Err(expr.error("expected a number, a name, a call, or MLIR in braces"));
            }
        };
        Ok(Code { line: expr.span.line_and_column(file).0, kind })
    }

    /// Visits each name that it reads, and says whether that stands in MLIR text.
    pub(super) fn visit_names(&self, visit: &mut dyn FnMut(&str, bool)) {
        match &self.kind {
            CodeKind::Number(_) => {}
            CodeKind::Name(name) => visit(name, false),
            CodeKind::Call(_, arguments) => arguments.iter().for_each(|argument| argument.visit_names(visit)),
            CodeKind::Let(_, value) => value.visit_names(visit),
            CodeKind::Mlir(pieces) => pieces.iter().for_each(|piece| match piece {
                Piece::Text(_) => {}
                Piece::Name(name) => visit(name, true),
                Piece::Hole(code) => code.visit_names(visit),
            }),
        }
    }

    pub fn mentions(&self, wanted: &str) -> bool {
        let mut is_found: bool = false;
        self.visit_names(&mut |name, _| is_found |= name == wanted);
        is_found
    }
}

pub(super) fn value_name<'a>(expr: &Expr<'a>) -> Result<&'a str> {
    let is_name = |name: &&str| name.starts_with(char::is_alphabetic) && name.chars().all(is_name_letter);
    let name = expr.atom().and_then(|atom| atom.strip_prefix('%')).filter(is_name);
    name.ok_or_else(|| expr.error("expected a value's name: `%`, a letter, then letters, digits or `_`"))
}

fn is_name_letter(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_'
}

fn pieces(file: &str, mut at: usize, end: usize) -> Result<Vec<Piece>> {
    let mut pieces: Vec<Piece> = Vec::new();
    while let Some(start) = file[at..end].find(['%', '!', '$']).map(|skipped| at + skipped) {
        pieces.push(Piece::Text(file[at..start].into()));
        let rest: &str = &file[start + 1..end];
        if let Some(length) = file[start..].starts_with("${").then(|| sexpr::braced_length(rest)).flatten() {
            at = start + 1 + length;
            pieces.push(Piece::Hole(hole(file, start + 2, at - 1)?));
        } else {
            at = start + 1 + rest.find(|letter: char| !is_name_letter(letter) && letter != '.').unwrap_or(rest.len());
            pieces.push(Piece::Name(file[start..at].into()));
        }
    }
    pieces.push(Piece::Text(file[at..end].into()));
    Ok(pieces)
}

fn hole(file: &str, start: usize, end: usize) -> Result<Code> {
    let (inside, span) = (file[start..end].trim(), Span::new(start, end));
    if !inside.starts_with('(') {
        return Code::parse(file, &Expr { span, kind: Kind::Atom(inside) });
    }
    match &sexpr::read(&file[..end], start)?[..] {
        [form] => Code::parse(file, &form.expr),
        _ => Err(DiagnosticKind::Syntax.error(span, "a hole holds one expression")),
    }
}
