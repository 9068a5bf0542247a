//! Rule files: reading, checking and compiling them. notes/rules.md describes the language.

pub(crate) mod code;
mod compile;
pub(crate) mod convention;
mod declaration;
pub(crate) mod program;
mod terms;
#[cfg(test)]
pub(super) mod tests;
pub(crate) mod vocabulary;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::{Arc, LazyLock};

use convention::Convention;
use program::{Action, Program};
use terms::{Conventions, Names, Signature, is_reserved};
pub use vocabulary::Argument;
use vocabulary::{Predicate, Sort};

use crate::diagnostic::{DiagnosticKind, Result, Span, nearest};
use crate::syntax::sexpr::{self, Expr, Form, Kind};
use crate::syntax::{self, ParseOptions};

const VERSIONS: &[&str] = &["1", "2"];

macro_rules! embedded {
    ($($file:literal,)*) => { &[$(($file, include_str!(concat!("../../../rewrites/", $file))),)*] };
}

const DEFAULT_FILES: &[(&str, &str)] = embedded![
    "by-value.rules",
    "casts.rules",
    "donation.rules",
    "layouts.rules",
    "out-params.rules",
    "results.rules",
    "returned-arguments.rules",
    "scratch.rules",
    "sizes.rules",
    "workers.rules",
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
        DEFAULT.rules.get(&self.name).is_some_and(|rule| rule.is_same_as(self))
    }

    fn offered(&self) -> &[Arc<Convention>] {
        match &self.program.action {
            Action::Offer(conventions, _) => conventions,
            Action::Equate(_) | Action::Assert(_) => &[],
        }
    }

    /// The same words mean another rule if they name another convention.
    fn is_same_as(&self, other: &Rule) -> bool {
        let [ours, theirs] = [self, other].map(|rule| rule.offered().iter().map(|convention| &convention.text));
        self.text == other.text && ours.eq(theirs)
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
    /// Those of `rewrites/`, which any file may offer.
    built_in: Conventions,
    /// MLIR functions that `rules check` runs in place of the ops and external functions of their names.
    pub(crate) stand_ins: BTreeSet<Arc<String>>,
}

static DEFAULT: LazyLock<RuleSet> = LazyLock::new(|| {
    let (rules, symbols, predicates, built_in, stand_ins) = Default::default();
    let mut set = RuleSet { rules, symbols, predicates, built_in, stand_ins };
    for (file, text) in DEFAULT_FILES {
        let declared: Conventions = set.add_file(file, text, true).expect("the default rules are valid");
        set.built_in.extend(declared);
    }
    set
});

impl Default for RuleSet {
    fn default() -> RuleSet {
        DEFAULT.clone()
    }
}

impl RuleSet {
    /// No rules.
    pub fn empty() -> RuleSet {
        RuleSet { rules: BTreeMap::new(), symbols: BTreeMap::new(), ..RuleSet::default() }
    }

    /// Adds the rules of a file. A rule that the set has already, with the same name and terms, is
    /// skipped. An error's span is in `text`, and leaves the set as it was.
    pub fn add(&mut self, file: &str, text: &str) -> Result<()> {
        self.add_file(file, text, false).map(drop)
    }

    /// Returns the conventions that the file declares.
    fn add_file(&mut self, file: &str, text: &str, is_built_in: bool) -> Result<Conventions> {
        let forms = sexpr::read_versioned(text, "rule", VERSIONS)?;
        let mut extended = self.clone();
        let mut names = Names {
            symbols: BTreeMap::new(),
            predicates: &self.predicates,
            conventions: BTreeMap::new(),
            built_in: &self.built_in,
        };
        for form in &forms {
            match form.expr.call() {
                Some(("rule", [name, body @ ..])) => extended.define(&names, file, form, name, body)?,
                Some(("symbol", [name, Expr { kind: Kind::List(arguments), .. }, sort])) => {
                    let (name, signature) = extended.declare(name, arguments, sort)?;
                    names.symbols.insert(name, signature);
                }
                Some(("convention", parts)) => {
                    let mut convention: Convention = declaration::read(&names, file, text, form, parts)?;
                    let mut twins = self.built_in.get(&convention.name).into_iter().flatten();
                    convention.is_built_in = is_built_in || twins.any(|twin| twin.text == convention.text);
                    let earlier = names.conventions.entry(convention.name.clone()).or_default();
                    if is_reserved(&convention.name)
                        || earlier.first().is_some_and(|first| first.sorts != convention.sorts)
                    {
                        return Err(parts[0]
                            .error(format!("`{}` has a meaning already", convention.name))
                            .with_help("choose another name"));
                    }
                    earlier.push(Arc::new(convention));
                }
                Some(("stand-in", [code @ Expr { kind: Kind::Braced, span }])) => {
                    let mlir: Arc<String> = Arc::new(text[span.range()][1..span.range().len() - 1].into());
                    syntax::parse(mlir.clone(), &ParseOptions::default())
                        .map_err(|error| code.error(format!("the stand-in is not valid MLIR: {}", error.message)))?;
                    extended.stand_ins.insert(mlir);
                }
                _ => {
                    let forms: &str = "`(rule ...)`, `(convention ...)`, `(symbol ...)` or `(stand-in {...})`";
                    return Err(form.expr.error(format!("expected {forms}")));
                }
            }
        }
        let declared: Conventions = names.conventions;
        *self = extended;
        Ok(declared)
    }

    /// Every convention that some rule offers.
    pub(crate) fn conventions(&self) -> impl Iterator<Item = &Arc<Convention>> {
        self.rules().flat_map(Rule::offered)
    }

    pub(crate) fn offers(&self, convention: &str) -> bool {
        self.conventions().any(|offered| offered.name == convention)
    }

    pub(crate) fn built_in(&self, convention: &str) -> &Arc<Convention> {
        &self.built_in[convention][0]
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
        let rule: Arc<Rule> = Arc::new(rule);
        let kept = self.rules.entry(rule.name.clone()).or_insert_with(|| rule.clone());
        if !kept.is_same_as(&rule) {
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
