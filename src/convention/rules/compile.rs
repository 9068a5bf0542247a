//! Turns a rule's clauses into the steps that match them, in the order they are written.

use super::program::{Action, Among, Program, Register, Step, Template};
use super::terms::{Checker, Form, Names, Term, unbound};
use super::vocabulary::{Head, Sort};
use crate::diagnostic::{DiagnosticKind, Result};
use crate::ir::{List, Map};
use crate::syntax::sexpr::Expr;

struct Compiler<'a> {
    checker: Checker<'a>,
    steps: Vec<Step>,
    registers: usize,
    bound: Map<&'a str, Register>,
}

/// What a clause matched.
struct Matched {
    class: Register,
    sort: Sort,
    template: Template,
}

pub(super) fn compile<'a>(
    names: &'a Names,
    first: &Expr<'a>,
    others: &[Expr<'a>],
    right: &Expr<'a>,
) -> Result<Program> {
    let mut compiler =
        Compiler { checker: Checker::new(names), steps: Vec::new(), registers: 0, bound: Map::default() };
    let root = compiler.clause(first)?.filter(|root| matches!(root.template, Template::Node(..)));
    let root = root.ok_or_else(|| first.error("a rule must start with a pattern"))?;
    for clause in others {
        compiler.clause(clause)?;
    }
    let action = compiler.action(root.sort, right)?;
    Ok(Program { steps: compiler.steps, registers: compiler.registers, root: root.class, left: root.template, action })
}

impl<'a> Compiler<'a> {
    /// Returns None for a test.
    fn clause(&mut self, clause: &Expr<'a>) -> Result<Option<Matched>> {
        match clause.call() {
            Some(("=", [a, b])) => {
                let (a, b) = if a.call().is_none() && b.call().is_some() { (b, a) } else { (a, b) };
                let a = self.checker.check(a, None)?;
                let b = self.checker.check(b, Some(a.sort))?;
                if a.sort == Sort::Test {
                    return Err(clause
                        .error("tests cannot be compared")
                        .with_help("write each as a clause of its own"));
                }
                let (a, b) = if self.is_known(&b) && !self.is_known(&a) { (b, a) } else { (a, b) };
                let mut matched = self.search(&a)?;
                if let (Template::Register(_), other) = (&matched.template, self.destructure(&b, matched.class)?) {
                    matched.template = other;
                }
                Ok(Some(matched))
            }
            Some(("not", [test])) => {
                let Form::Computed(function, arguments) = self.checker.check(test, None)?.form else {
                    return Err(test
                        .error("`not` takes a test")
                        .with_help("a pattern may come to match later, so it cannot be negated"));
                };
                let arguments = self.evaluate_all(&arguments)?;
                self.steps.push(Step::Fails { function, arguments });
                Ok(None)
            }
            Some(("=", _)) => Err(clause.error("`=` takes two terms")),
            Some(("not", _)) => Err(clause.error("`not` takes one test")),
            Some(_) => {
                let term = self.checker.check(clause, None)?;
                Ok(Some(self.search(&term)?).filter(|_| term.sort != Sort::Test))
            }
            None => Err(clause.error("expected a clause: a pattern, a test, or `(= A B)`")),
        }
    }

    fn action(&mut self, left: Sort, right: &Expr<'a>) -> Result<Action> {
        let term = self.checker.check(right, None)?;
        match (left, term.sort, &term.form) {
            (_, Sort::Fact, _) => Ok(Action::Assert(self.template(&term)?)),
            (Sort::Slot, Sort::Choice, Form::Choice(conventions, arguments)) => Ok(Action::Offer(
                conventions.clone(),
                arguments.iter().map(|argument| self.template(argument)).collect::<Result<_>>()?,
            )),
            (Sort::Value | Sort::Buffer | Sort::List, sort, _) if sort == left => {
                Ok(Action::Equate(self.template(&term)?))
            }
            (_, sort, _) => {
                Err(right.error(format!("a {} cannot be rewritten to a {}", left.name(), sort.name())).with_help(
                    "a rule rewrites a slot to a choice, or a value, buffer or list to another, or it adds a fact",
                ))
            }
        }
    }

    fn fresh(&mut self, count: usize) -> Register {
        self.registers += count;
        self.registers - count
    }

    /// Whether the term has no variable left to bind.
    fn is_known(&self, term: &Term) -> bool {
        match &term.form {
            Form::Wildcard => false,
            Form::Variable(name) => self.bound.contains_key(name),
            Form::Literal(_) | Form::Computed(..) | Form::Choice(..) => true,
            Form::Node(_, children) => children.iter().all(|child| self.is_known(child)),
        }
    }

    /// Finds the term anywhere in the e-graph.
    fn search(&mut self, term: &Term<'a>) -> Result<Matched> {
        let Form::Node(head, children) = &term.form else {
            let class = self.evaluate(term)?;
            return Ok(Matched { class, sort: term.sort, template: Template::Register(class) });
        };
        if self.is_known(term) {
            return Ok(Matched { class: self.evaluate(term)?, sort: term.sort, template: self.template(term)? });
        }
        let bound_child = children.iter().find_map(|child| match child.form {
            Form::Variable(name) => self.bound.get(name).copied(),
            _ => None,
        });
        // Few ops have any one name, so that is where to start.
        let name =
            children.first().filter(|first| bound_child.is_none() && first.sort == Sort::Text && self.is_known(first));
        let bound_child = name.map(|name| self.evaluate(name)).transpose()?.or(bound_child);
        let class = self.fresh(1);
        let template = self.find(bound_child.map_or(Among::All, Among::ParentsOf), *head, class, children)?;
        Ok(Matched { class, sort: term.sort, template })
    }

    fn find(&mut self, among: Among, head: Head, class: Register, terms: &[Term<'a>]) -> Result<Template> {
        let children = self.fresh(terms.len());
        self.steps.push(Step::Find { among, head, class, children: children..self.registers });
        let templates = terms.iter().zip(children..).map(|(term, child)| self.destructure(term, child));
        Ok(Template::Node(head, templates.collect::<Result<_>>()?))
    }

    /// Matches the term against what a register holds.
    fn destructure(&mut self, term: &Term<'a>, class: Register) -> Result<Template> {
        match &term.form {
            Form::Wildcard => {}
            Form::Variable(name) if !self.is_known(term) => _ = self.bound.insert(name, class),
            Form::Node(head, children) if !self.is_known(term) => {
                return self.find(Among::Class, *head, class, children);
            }
            _ => {
                let known = self.evaluate(term)?;
                self.steps.push(Step::Same(known, class));
            }
        }
        Ok(Template::Register(class))
    }

    fn evaluate(&mut self, term: &Term<'a>) -> Result<Register> {
        let step = match &term.form {
            Form::Wildcard => return Err(DiagnosticKind::RuleFile.error(term.span, "`_` stands only inside a pattern")),
            Form::Choice(..) => {
                return Err(DiagnosticKind::RuleFile.error(term.span, "a choice stands only after the `=>`"));
            }
            Form::Variable(name) => return self.bound.get(name).copied().ok_or_else(|| unbound(term.span, name)),
            Form::Literal(head) => Step::Literal(*head, self.fresh(1)),
            Form::Node(head, children) => {
                Step::Lookup { head: *head, children: self.evaluate_all(children)?, class: self.fresh(1) }
            }
            Form::Computed(function, arguments) => Step::Compute {
                function: function.clone(),
                arguments: self.evaluate_all(arguments)?,
                result: self.fresh(1),
            },
        };
        self.steps.push(step);
        Ok(self.registers - 1)
    }

    fn evaluate_all(&mut self, terms: &[Term<'a>]) -> Result<List<Register>> {
        terms.iter().map(|term| self.evaluate(term)).collect()
    }

    /// How to build the term. What it computes is computed while matching.
    fn template(&mut self, term: &Term<'a>) -> Result<Template> {
        match &term.form {
            Form::Literal(head) => Ok(Template::Node(*head, Vec::new())),
            Form::Node(head, children) => {
                Ok(Template::Node(*head, children.iter().map(|child| self.template(child)).collect::<Result<_>>()?))
            }
            _ => self.evaluate(term).map(Template::Register),
        }
    }
}
