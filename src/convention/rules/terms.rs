//! Resolves the names in a rule's terms, and checks arities and sorts.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::convention::Convention;
use super::vocabulary::{Builtin, Function, Head, Predicate, Sort, Symbol, Word};
use crate::diagnostic::{Diagnostic, DiagnosticKind, Result, Span, nearest};
use crate::ir::Map;
use crate::syntax::sexpr::{Expr, Kind};

const KEYWORDS: [&str; 5] = ["=", "=>", "_", "list", "not"];

/// The sorts of a symbol's arguments, and its own.
pub(super) type Signature = (Vec<Sort>, Sort);

pub(super) struct Term<'a> {
    pub span: Span,
    pub sort: Sort,
    pub form: Form<'a>,
}

pub(super) enum Form<'a> {
    Wildcard,
    Variable(&'a str),
    Literal(Head),
    Node(Head, Vec<Term<'a>>),
    Computed(Function, Vec<Term<'a>>),
    Choice(Vec<Arc<Convention>>, Vec<Term<'a>>),
}

/// By name, in the order of their declarations.
pub(super) type Conventions = BTreeMap<String, Vec<Arc<Convention>>>;

/// The names that one file may use besides the built-in ones.
pub(super) struct Names<'a> {
    pub symbols: BTreeMap<&'a str, Signature>,
    pub predicates: &'a BTreeMap<String, Predicate>,
    /// Those of the file, which hide the built-in ones of the same name.
    pub conventions: Conventions,
    pub built_in: &'a Conventions,
}

/// Any other word may be declared anew, so that a file means the same when the language gains words.
pub(super) fn is_reserved(name: &str) -> bool {
    KEYWORDS.contains(&name)
}

/// Checks the terms of one rule, in which each variable has one sort.
pub(super) struct Checker<'a> {
    names: &'a Names<'a>,
    variables: Map<&'a str, Sort>,
}

impl<'a> Checker<'a> {
    pub fn declare(&mut self, variable: &'a str, sort: Sort) {
        self.variables.insert(variable, sort);
    }

    pub fn new(names: &'a Names<'a>) -> Checker<'a> {
        Checker { names, variables: Map::default() }
    }

    /// `wanted` is None where any sort will do.
    pub fn check(&mut self, expr: &Expr<'a>, wanted: Option<Sort>) -> Result<Term<'a>> {
        let (form, sort) = match expr.kind {
            Kind::Quoted(text) => (Form::Literal(Head::Text(Word::new(text))), Sort::Text),
            Kind::Atom("_") => (Form::Wildcard, wanted.ok_or_else(|| expr.error("`_` stands only inside a pattern"))?),
            Kind::Atom(name) if name.starts_with('?') => {
                let sort = self.variables.get(name).copied().or(wanted).ok_or_else(|| unbound(expr.span, name))?;
                self.variables.insert(name, sort);
                (Form::Variable(name), sort)
            }
            Kind::Atom(atom) => {
                let number = atom.parse().map_err(|_| {
                    let help =
                        format!("write `?{atom}` for a variable, `({atom})` for a symbol, or `\"{atom}\"` for text");
                    expr.error(format!("`{atom}` is not a 64-bit number")).with_help(help)
                })?;
                (Form::Literal(Head::Number(number)), Sort::Value)
            }
            Kind::Braced => return Err(expr.error("MLIR text stands only in the code of a convention")),
            Kind::List(_) => self.check_list(expr)?,
        };
        match wanted {
            Some(wanted) if wanted != sort => {
                Err(expr.error(format!("expected a {}, found a {}", wanted.name(), sort.name())))
            }
            _ => Ok(Term { span: expr.span, sort, form }),
        }
    }

    fn check_list(&mut self, expr: &Expr<'a>) -> Result<(Form<'a>, Sort)> {
        let (name, arguments) = expr.call().ok_or_else(|| expr.error("a list must start with the name of a symbol"))?;
        let names = self.names;
        let mut checked = |sorts: &[Sort]| self.arguments(expr, name, arguments, sorts.iter().copied().map(Some));
        if name == "list" {
            let cell = |rest, first| {
                Form::Node(
                    Head::Symbol(Symbol::Cons),
                    vec![first, Term { span: expr.span, sort: Sort::List, form: rest }],
                )
            };
            let items = checked(&vec![Sort::Value; arguments.len()])?;
            Ok((items.into_iter().rfold(Form::Node(Head::Symbol(Symbol::Nil), Vec::new()), cell), Sort::List))
        } else if let Some((sorts, sort)) = names.symbols.get(name) {
            Ok((Form::Node(Head::Declared(Word::new(name)), checked(sorts)?), *sort))
        } else if let Some(predicate) = names.predicates.get(name) {
            let arguments = self.arguments(expr, name, arguments, std::iter::repeat_n(None, predicate.arity))?;
            Ok((Form::Computed(Function::User(predicate.clone()), arguments), Sort::Test))
        } else if let Some(conventions) = names.conventions.get(name) {
            Ok((Form::Choice(conventions.clone(), checked(&conventions[0].sorts)?), Sort::Choice))
        } else if let Some(symbol) = Symbol::named(name) {
            let (sorts, sort) = symbol.signature();
            Ok((Form::Node(Head::Symbol(symbol), checked(sorts)?), sort))
        } else if let Some(builtin) = Builtin::named(name) {
            let (sorts, sort) = builtin.signature();
            Ok((Form::Computed(Function::Builtin(builtin), checked(sorts)?), sort))
        } else if let Some(conventions) = names.built_in.get(name) {
            Ok((Form::Choice(conventions.clone(), checked(&conventions[0].sorts)?), Sort::Choice))
        } else if KEYWORDS.contains(&name) {
            Err(expr
                .error(format!("`{name}` cannot stand here"))
                .with_help("`=` and `not` start a clause before the `=>`"))
        } else {
            let built_in =
                Symbol::ALL.iter().map(|word| word.name()).chain(Builtin::ALL.iter().map(|word| word.name()));
            let own = names.symbols.keys().copied().chain(
                names
                    .predicates
                    .keys()
                    .chain(names.conventions.keys())
                    .chain(names.built_in.keys())
                    .map(String::as_str),
            );
            let known: Vec<&str> = own.chain(built_in.map(|word| -> &str { word })).collect();
            let meant = nearest(name, known).unwrap_or_default();
            let help = format!("did you mean `{meant}`? Declare a new one with `(symbol {name} (SORT ...) SORT)`");
            Err(expr.error(format!("unknown symbol `{name}`")).with_help(help))
        }
    }

    fn arguments(
        &mut self,
        call: &Expr,
        name: &str,
        arguments: &[Expr<'a>],
        sorts: impl ExactSizeIterator<Item = Option<Sort>>,
    ) -> Result<Vec<Term<'a>>> {
        if sorts.len() != arguments.len() {
            let error = call.error(format!("`{name}` takes {} argument(s), not {}", sorts.len(), arguments.len()));
            let usage: String =
                sorts.map(|sort| format!(" {}", sort.map_or("any", Sort::name).to_uppercase())).collect();
            return Err(error.with_help(format!("write `({name}{usage})`")));
        }
        arguments.iter().zip(sorts).map(|(argument, sort)| self.check(argument, sort)).collect()
    }
}

pub(super) fn unbound(span: Span, name: &str) -> Diagnostic {
    DiagnosticKind::RuleFile
        .error(span, format!("`{name}` is not bound here"))
        .with_help("bind it in a pattern of an earlier clause")
}
