//! Rule files: reading, checking and compiling them. notes/rules.md describes the language.

mod compile;
pub(crate) mod program;
mod terms;
#[cfg(test)]
pub(super) mod tests;
pub(crate) mod vocabulary;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Arc, LazyLock};

use program::Program;
use terms::{Names, Signature, is_reserved};
pub use vocabulary::Argument;
use vocabulary::{Predicate, Sort};

use crate::diagnostic::{DiagnosticKind, Result, Span, nearest};
use crate::syntax::sexpr::{self, Expr, Form, Kind};

const VERSION: &str = "1";

macro_rules! embedded {
    ($($file:literal,)*) => { &[$(($file, include_str!(concat!("../../../rewrites/", $file))),)*] };
}

const DEFAULT_FILES: &[(&str, &str)] = embedded![
    "casts.rules",
    "donation.rules",
    "layouts.rules",
    "out-params.rules",
    "results.rules",
    "returned-arguments.rules",
    "scratch.rules",
];

/// One rewrite rule.
#[derive(Debug)]
pub struct Rule {
    pub(crate) name: Arc<str>,
    file: String,
    doc: String,
    text: String,
    pub(crate) span: Span,
    pub(crate) program: Program,
}

impl Rule {
    /// The name that it was given.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The name of its file, as it was given to [`RuleSet::add`].
    pub fn file(&self) -> &str {
        &self.file
    }

    /// The comment above it.
    pub fn doc(&self) -> &str {
        &self.doc
    }

    /// The rule on one line, without comments.
    pub fn text(&self) -> &str {
        &self.text
    }

    pub(crate) fn is_built_in(&self) -> bool {
        DEFAULT.rules.get(&self.name).is_some_and(|rule| rule.text == self.text)
    }
}

/// The rules that offer conventions. The default is the rules of `rewrites/`.
///
/// The order in which files are added makes no difference.
#[derive(Clone, Debug)]
pub struct RuleSet {
    rules: BTreeMap<Arc<str>, Arc<Rule>>,
    symbols: BTreeMap<String, Signature>,
    predicates: BTreeMap<String, Predicate>,
}

static DEFAULT: LazyLock<RuleSet> = LazyLock::new(|| {
    let mut rules = RuleSet::empty();
    DEFAULT_FILES.iter().try_for_each(|(file, text)| rules.add(file, text)).expect("the default rules are valid");
    rules
});

impl Default for RuleSet {
    fn default() -> RuleSet {
        DEFAULT.clone()
    }
}

impl RuleSet {
    /// No rules.
    pub fn empty() -> RuleSet {
        RuleSet { rules: BTreeMap::new(), symbols: BTreeMap::new(), predicates: BTreeMap::new() }
    }

    /// Adds the rules of a file. A rule that the set has already, with the same name and terms, is
    /// skipped. An error's span is in `text`, and leaves the set as it was.
    pub fn add(&mut self, file: &str, text: &str) -> Result<()> {
        let forms = sexpr::read_versioned(text, "rule", VERSION)?;
        let mut extended = self.clone();
        let mut names = Names { symbols: BTreeMap::new(), predicates: &self.predicates };
        for form in &forms {
            match form.expr.call() {
                Some(("rule", [name, body @ ..])) => extended.define(&names, file, form, name, body)?,
                Some(("symbol", [name, Expr { kind: Kind::List(arguments), .. }, sort])) => {
                    let (name, signature) = extended.declare(name, arguments, sort)?;
                    names.symbols.insert(name, signature);
                }
                _ => {
                    return Err(form
                        .expr
                        .error("expected `(rule NAME CLAUSE ... => TERM)` or `(symbol NAME (SORT ...) SORT)`"));
                }
            }
        }
        *self = extended;
        Ok(())
    }

    fn define<'a>(&mut self, names: &'a Names, file: &str, form: &Form, name: &Expr, body: &[Expr<'a>]) -> Result<()> {
        let (span, name) = (name.span, identifier(name)?);
        let program = match body {
            [first, others @ .., arrow, right] if arrow.atom() == Some("=>") => {
                compile::compile(names, first, others, right)?
            }
            _ => {
                return Err(
                    DiagnosticKind::RuleFile.error(span, "a rule has one or more clauses, then `=>`, then one term")
                );
            }
        };
        let rule = Rule {
            name: name.into(),
            file: file.into(),
            doc: form.doc.clone(),
            text: form.text.clone(),
            span,
            program,
        };
        let kept = self.rules.entry(rule.name.clone()).or_insert_with(|| Arc::new(rule));
        if kept.text != form.text {
            let error = DiagnosticKind::RuleFile.error(span, format!("{} has another rule named `{name}`", kept.file));
            return Err(error.with_help("rename one of them, or leave the other file out"));
        }
        Ok(())
    }

    fn declare<'a>(&mut self, name: &Expr<'a>, arguments: &[Expr], result: &Expr) -> Result<(&'a str, Signature)> {
        let sort = |expr: &Expr, allowed: &[Sort]| {
            expr.atom().and_then(Sort::named).filter(|sort| allowed.contains(sort)).ok_or_else(|| {
                let names: Vec<&str> = allowed.iter().map(|sort| sort.name()).collect();
                expr.error(format!("expected one of the sorts {}", names.join(", ")))
            })
        };
        let of_arguments = [Sort::Value, Sort::Buffer, Sort::List, Sort::Text, Sort::Type, Sort::Site];
        let arguments = arguments.iter().map(|argument| sort(argument, &of_arguments)).collect::<Result<_>>()?;
        let signature = (arguments, sort(result, &[Sort::Value, Sort::Buffer, Sort::List, Sort::Fact])?);
        let word = identifier(name)?;
        if is_reserved(word) || self.predicates.contains_key(word) {
            return Err(name.error(format!("`{word}` has a meaning already")).with_help("choose another name"));
        }
        if *self.symbols.entry(word.into()).or_insert_with(|| signature.clone()) != signature {
            return Err(name
                .error(format!("`{word}` is declared elsewhere with other sorts"))
                .with_help("rename one of them"));
        }
        Ok((word, signature))
    }

    /// Lets the files that are added later use `(name ARGUMENT ...)` as a test. `holds` must give
    /// the same answer whenever it is asked the same.
    pub fn add_predicate(
        &mut self,
        name: &str,
        arity: usize,
        holds: impl Fn(&[Argument]) -> bool + Send + Sync + 'static,
    ) -> Result<()> {
        if is_reserved(name) || self.symbols.contains_key(name) || self.predicates.contains_key(name) {
            return Err(DiagnosticKind::RuleFile.error(None, format!("`{name}` has a meaning already")));
        }
        self.predicates.insert(name.into(), Predicate { arity, holds: Arc::new(holds) });
        Ok(())
    }

    /// Removes a rule. It is an error if there is none of this name.
    pub fn disable(&mut self, name: &str) -> Result<()> {
        self.rules.remove(name).map(drop).ok_or_else(|| {
            let error = DiagnosticKind::RuleFile.error(None, format!("there is no rule named `{name}`"));
            match nearest(name, self.rules().map(Rule::name)) {
                Some(meant) => error.with_help(format!("did you mean `{meant}`? `bufsat rules list` shows them all")),
                None => error,
            }
        })
    }

    pub(crate) fn without(&self, name: &str) -> RuleSet {
        let mut fewer = self.clone();
        fewer.rules.remove(name);
        fewer
    }

    /// The rules that have one of these names, or are in a file of one, such as `casts.rules`.
    pub fn subset(&self, names: &[&str]) -> RuleSet {
        let mut subset = self.clone();
        subset
            .rules
            .retain(|_, rule| names.iter().any(|&name| rule.name() == name || Path::new(&rule.file).ends_with(name)));
        subset
    }

    /// In the order of their names.
    pub fn rules(&self) -> impl Iterator<Item = &Rule> {
        self.rules.values().map(Arc::as_ref)
    }
}

fn identifier<'a>(expr: &Expr<'a>) -> Result<&'a str> {
    let is_name = |name: &&str| {
        name.starts_with(char::is_alphabetic) && name.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c))
    };
    expr.atom()
        .filter(is_name)
        .ok_or_else(|| expr.error("expected a name: a letter, then letters, digits, `-`, `_` or `.`"))
}
