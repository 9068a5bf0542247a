//! Reads a `(convention ...)` form, and checks its names and sorts.

use super::code::{Code, CodeKind, value_name};
use super::convention::{Condition, Convention, Core, Covered, Crossing, Known, Place, Test};
use super::terms::{self, Checker, Names, Term, unbound};
use super::vocabulary::{Sort, Symbol};
use crate::diagnostic::{Diagnostic, DiagnosticKind, Result, nearest};
use crate::dialect::function::Side;
use crate::dialect::notes;
use crate::ir::Set;
use crate::syntax::sexpr::{Expr, Form, Kind};

const CLAUSES: [&str; 9] = ["slot", "requires", "when", "let", "crosses", "keeps-buffer", "core", "label", "means"];

const PROMISES: [(&str, Side, &str); 5] = [
    ("exclusive", Side::Params, notes::EXCLUSIVE),
    ("disposable", Side::Params, notes::DISPOSABLE),
    ("undefined", Side::Params, notes::UNDEFINED),
    ("owned", Side::Params, notes::OWNED),
    ("flagged", Side::Results, notes::FLAGGED),
];

const CORES: [(&str, Core, Symbol); 4] = [
    ("scratch", Core::Scratch, Symbol::Temporaries),
    ("workspace", Core::Workspace, Symbol::Temporaries),
    ("wrapper", Core::Wrapper, Symbol::Body),
    ("clones", Core::Clones, Symbol::Body),
];

struct Reader<'a> {
    text: &'a str,
    checker: Checker<'a>,
    convention: Convention,
    /// By `Place`, the clause that has its code.
    places: [Option<&'a Expr<'a>>; 4],
}

/// `parts` follow the word `convention` in `form`, which is in `text`.
pub(super) fn read<'a>(
    names: &'a Names,
    file: &str,
    text: &'a str,
    form: &'a Form<'a>,
    parts: &'a [Expr<'a>],
) -> Result<Convention> {
    let usage = || form.expr.error("expected `(convention (NAME (?ARGUMENT SORT) ...) CLAUSE ...)`");
    let (name, arguments) = parts.first().and_then(Expr::call).ok_or_else(usage)?;
    let convention = Convention {
        name: name.into(),
        file: file.into(),
        line: form.expr.span.line_and_column(text).0,
        text: form.text.clone(),
        label: name.into(),
        meaning: form.doc.clone(),
        ..Convention::default()
    };
    let mut reader = Reader { text, checker: Checker::new(names), convention, places: [None; 4] };
    arguments.iter().try_for_each(|argument| reader.argument(argument))?;
    parts[1..].iter().try_for_each(|clause| reader.clause(clause))?;
    reader.check_names(&parts[0])?;
    Ok(reader.convention)
}

fn quoted<'a>(expr: &Expr<'a>) -> Result<&'a str> {
    if let Kind::Quoted(text) = expr.kind { Ok(text) } else { Err(expr.error("expected text in quotes")) }
}

fn fault(expr: &Expr, message: String) -> Diagnostic {
    DiagnosticKind::RuleFile.error(expr.span, message)
}

impl<'a> Reader<'a> {
    fn argument(&mut self, argument: &Expr<'a>) -> Result<()> {
        let declared = argument.call().and_then(|(name, rest)| Some((name, Sort::named(rest.first()?.atom()?)?)));
        let is_allowed = |&(name, sort): &(&str, Sort)| {
            name.starts_with('?') && [Sort::Value, Sort::List, Sort::Type, Sort::Text].contains(&sort)
        };
        let (name, sort) = declared
            .filter(is_allowed)
            .ok_or_else(|| argument.error("expected `(?NAME SORT)`, of the sort value, list, type or text"))?;
        self.checker.declare(name, sort);
        self.convention.variables.push(name.into());
        self.convention.sorts.push(sort);
        Ok(())
    }

    fn clause(&mut self, clause: &'a Expr<'a>) -> Result<()> {
        let (word, parts) =
            clause.call().ok_or_else(|| clause.error("expected a clause, such as `(slot ...)` or `(crosses ...)`"))?;
        match (word, parts) {
            ("slot", [pattern]) => self.slot("", pattern)?,
            ("slot", [name, pattern]) => self.slot(value_name(name)?, pattern)?,
            ("requires" | "when", [test, otherwise]) => {
                let condition = Condition {
                    test: self.test(test)?,
                    otherwise: quoted(otherwise)?.into(),
                    is_required: word == "requires",
                };
                self.convention.conditions.push(condition);
            }
            ("let", [name, value]) if name.atom().is_some_and(|name| name.starts_with('?')) => {
                self.convention
                    .definitions
                    .push((name.atom().unwrap_or_default().into(), Code::parse(self.text, value)?));
            }
            ("crosses", _) => parts.iter().try_for_each(|crossing| self.crossing(crossing))?,
            ("keeps-buffer", []) => self.convention.keeps_buffer = true,
            ("core", [name]) => {
                let own: Option<Symbol> = self.convention.slots.first().map(|slot| slot.symbol);
                let core = CORES.iter().find(|core| Some(core.0) == name.atom() && Some(core.2) == own);
                self.convention.core =
                    Some(core.ok_or_else(|| fault(name, "bufsat has no such core for this slot".into()))?.1);
            }
            ("label", [text]) => self.convention.label = quoted(text)?.into(),
            ("means", [text]) => self.convention.meaning = quoted(text)?.into(),
            _ if CLAUSES.contains(&word) => {
                let error: Diagnostic = clause.error(format!("this `{word}` has the wrong parts"));
                return Err(error.with_help("write `(slot %NAME PATTERN)`, `(requires TEST \"why not\")`, `(let ?NAME EXPRESSION)` or `(label \"text\")`"));
            }
            _ => {
                let place = Place::ALL.into_iter().find(|place| place.name() == word).ok_or_else(|| {
                    let meant =
                        nearest(word, CLAUSES.into_iter().chain(Place::ALL.map(Place::name))).unwrap_or_default();
                    clause.error(format!("unknown clause `{word}`")).with_help(format!("did you mean `{meant}`?"))
                })?;
                self.places[place as usize] = Some(clause);
                for statement in parts {
                    self.convention.code[place as usize].push(Code::parse(self.text, statement)?);
                }
            }
        }
        Ok(())
    }

    fn slot(&mut self, name: &str, pattern: &Expr<'a>) -> Result<()> {
        let Term { form: terms::Form::Node(super::vocabulary::Head::Symbol(symbol), children), .. } =
            self.checker.check(pattern, Some(Sort::Slot))?
        else {
            return Err(pattern.error("expected a slot, such as `(return ?i _ ?sizes)`"));
        };
        let (variables, is_first) = (&mut self.convention.variables, self.convention.slots.is_empty());
        let is_numbered = matches!(children.first(), Some(Term { form: terms::Form::Variable(index), .. }) if variables.iter().any(|known| known == index));
        if !(is_first || is_numbered && matches!(symbol, Symbol::Return | Symbol::Param)) {
            return Err(fault(
                pattern,
                "a further slot is a `param` or a `return` whose number is an argument of the convention".into(),
            ));
        }
        let bind = |child: &Term| match child.form {
            terms::Form::Wildcard => Ok(None),
            terms::Form::Variable(name) => {
                variables.extend((!variables.iter().any(|known| known == name)).then(|| name.into()));
                Ok(variables.iter().position(|known| known == name))
            }
            _ => Err(DiagnosticKind::RuleFile.error(child.span, "a slot of a convention has only variables and `_`")),
        };
        let pattern = children.iter().map(bind).collect::<Result<_>>()?;
        self.convention.slots.push(Covered { name: name.into(), symbol, pattern });
        Ok(())
    }

    fn test(&mut self, test: &Expr<'a>) -> Result<Test> {
        match test.call() {
            Some(("=", [a, b])) => {
                let a: Term = self.checker.check(a, None)?;
                let b: Term = self.checker.check(b, Some(a.sort))?;
                Ok(Test::Same(self.known(&a)?, self.known(&b)?))
            }
            Some(("not", [test])) => {
                self.checker.check(test, Some(Sort::Test)).and_then(|test| self.known(&test)).map(Test::Fails)
            }
            _ => self.checker.check(test, Some(Sort::Test)).and_then(|test| self.known(&test)).map(Test::Holds),
        }
    }

    fn known(&self, term: &Term) -> Result<Known> {
        let all = |terms: &[Term]| terms.iter().map(|term| self.known(term)).collect::<Result<Vec<Known>>>();
        match &term.form {
            terms::Form::Variable(name) => self
                .convention
                .variables
                .iter()
                .position(|known| known == name)
                .map(Known::Variable)
                .ok_or_else(|| unbound(term.span, name)),
            terms::Form::Literal(head) => Ok(Known::Node(*head, Vec::new())),
            terms::Form::Node(head, children) => Ok(Known::Node(*head, all(children)?)),
            terms::Form::Computed(function, arguments) => Ok(Known::Computed(function.clone(), all(arguments)?)),
            terms::Form::Wildcard | terms::Form::Choice(..) => {
                Err(DiagnosticKind::RuleFile.error(term.span, "this cannot stand in a condition"))
            }
        }
    }

    fn crossing(&mut self, expr: &Expr<'a>) -> Result<()> {
        let Some((word @ ("param" | "result"), [name, types, options @ ..])) = expr.call() else {
            return Err(expr.error("expected `(param %NAME TYPE ...)` or `(result %NAME TYPE ...)`"));
        };
        let (side, types) =
            (if word == "param" { Side::Params } else { Side::Results }, Code::parse(self.text, types)?);
        let mut crossing =
            Crossing { name: value_name(name)?.into(), side, types, notes: Vec::new(), holds: false, sizes: None };
        for option in options {
            let promise = PROMISES.iter().find(|promise| Some(promise.0) == option.atom() && promise.1 == side);
            match (promise, option.call()) {
                (Some(promise), _) => crossing.notes.push(promise.2),
                (None, None) if side == Side::Params && option.atom() == Some("holds") => crossing.holds = true,
                (None, Some(("sizes", [sizes]))) => crossing.sizes = Some(Code::parse(self.text, sizes)?),
                _ => {
                    let help = "a param may be `holds`, `exclusive`, `disposable`, `undefined` or `owned`, and a result `flagged`";
                    return Err(option.error(format!("a {word} has no such option")).with_help(help));
                }
            }
        }
        self.convention.crossings.push(crossing);
        Ok(())
    }

    /// Each side must name only what it has, and make all that it sends.
    fn check_names(&self, header: &Expr) -> Result<()> {
        let convention: &Convention = &self.convention;
        let own: Symbol =
            convention.slots.first().ok_or_else(|| fault(header, "the convention has no `(slot ...)`".into()))?.symbol;
        if matches!(own, Symbol::Temporaries | Symbol::Body) != convention.core.is_some()
            || convention.slots.iter().any(|slot| slot.name.is_empty()) != convention.core.is_some()
        {
            return Err(fault(
                header,
                "a parameter or result needs a `%name`, and any other slot a `(core ...)`".into(),
            ));
        }
        let side_of = |symbol: Symbol| {
            if matches!(symbol, Symbol::Param | Symbol::ParamLayout) { Side::Params } else { Side::Results }
        };
        let old = |side: Side| {
            convention
                .slots
                .iter()
                .filter(move |slot| side_of(slot.symbol) == side)
                .map(|slot| format!("%{}", slot.name))
        };
        let new = |side: Side| {
            convention.crossings.iter().filter(move |it| it.side == side).map(|it| format!("%{}", it.name))
        };
        let values = || [Side::Params, Side::Results].into_iter().flat_map(|side| old(side).chain(new(side)));
        let variables =
            convention.variables.iter().cloned().chain(convention.definitions.iter().map(|(name, _)| name.clone()));
        let everywhere: Set<String> = variables.chain(values().map(|name| name.replacen('%', "!", 1))).collect();
        let types =
            convention.definitions.iter().map(|(_, code)| code).chain(convention.crossings.iter().map(|it| &it.types));
        types.into_iter().try_for_each(|code| bind(code, &mut everywhere.clone(), header))?;
        let (mut caller, mut callee) = (everywhere.clone(), everywhere);
        for place in Place::ALL {
            let (known, given, due): (&mut Set<String>, Vec<String>, Vec<String>) = match place {
                Place::CallerBefore => (&mut caller, old(Side::Params).collect(), new(Side::Params).collect()),
                Place::CalleeEntry => (&mut callee, new(Side::Params).collect(), Vec::new()),
                Place::CalleeReturn => (&mut callee, old(Side::Results).collect(), new(Side::Results).collect()),
                Place::CallerAfter => (&mut caller, new(Side::Results).collect(), Vec::new()),
            };
            known.extend(given);
            let clause: &Expr = self.places[place as usize].unwrap_or(header);
            convention.code[place as usize].iter().try_for_each(|code| bind(code, known, clause))?;
            if let Some(name) = due.into_iter().find(|name| !known.contains(name)) {
                return Err(fault(clause, format!("`{name}` crosses, but `{}` does not make it", place.name())));
            }
        }
        Ok(())
    }
}

/// Adds what the code defines to the names that are `known`. MLIR text is checked when it is parsed.
fn bind(code: &Code, known: &mut Set<String>, clause: &Expr) -> Result<()> {
    let mut unknown: Option<String> = None;
    code.visit_names(&mut |name, is_mlir| match is_mlir {
        true => _ = known.insert(name.into()),
        false if known.contains(name) || known.contains(&name.replacen('!', "%", 1)) => {}
        false => _ = unknown.get_or_insert_with(|| name.into()),
    });
    if let CodeKind::Let(name, _) = &code.kind {
        known.insert(format!("%{name}"));
    }
    unknown.map_or(Ok(()), |name| {
        let error: Diagnostic = fault(clause, format!("`{name}`, on line {}, is not known here", code.line));
        Err(error.with_help("each side has its own names; only what `crosses` reaches the other"))
    })
}
