//! A convention with its arguments, as it is offered for one slot.

use std::sync::Arc;

use super::rules::convention::{Convention, Core};
use super::slot::Slot;
use crate::edit::Term;
use crate::ir::{DYNAMIC, List, Module, Type, Value};

/// What a variable or an expression of a convention stands for.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Datum {
    Number(i64),
    Text(&'static str),
    Type(Type),
    /// A value that each side can compute.
    Term(Term),
    Value(Value),
    List(Vec<Datum>),
}

#[derive(Clone, Debug)]
pub(crate) struct Instance {
    pub convention: Arc<Convention>,
    /// Per variable of the convention, its value if that is needed.
    pub arguments: Vec<Option<Datum>>,
    /// Per slot of the convention.
    pub slots: List<Slot>,
}

/// An instance, and the rule that offered it.
#[derive(Clone, Debug)]
pub(crate) struct Offer {
    pub instance: Instance,
    pub rule: Arc<str>,
}

impl PartialEq for Instance {
    fn eq(&self, other: &Instance) -> bool {
        (&self.convention.text, &self.arguments, &self.slots)
            == (&other.convention.text, &other.arguments, &other.slots)
    }
}

impl Instance {
    pub fn core(&self) -> Option<Core> {
        self.convention.core
    }

    /// What pins and reports call it.
    pub fn name(&self) -> String {
        self.fill(&self.convention.label, |datum| match datum {
            Datum::Number(number) => number.to_string(),
            Datum::Text(text) => (*text).into(),
            Datum::Type(_) | Datum::Term(_) | Datum::Value(_) | Datum::List(_) => "_".into(),
        })
    }

    pub fn meaning(&self, module: &Module) -> String {
        self.fill(&self.convention.meaning, |datum| datum.describe(module))
    }

    fn fill(&self, text: &str, show: impl Fn(&Datum) -> String) -> String {
        let mut variables: Vec<(&String, &Datum)> = self
            .convention
            .variables
            .iter()
            .zip(&self.arguments)
            .filter_map(|(name, datum)| Some((name, datum.as_ref()?)))
            .collect();
        // One name may start another.
        variables.sort_by_key(|(name, _)| std::cmp::Reverse(name.len()));
        variables
            .into_iter()
            .filter(|(name, _)| text.contains(*name))
            .fold(text.into(), |text: String, (name, datum)| text.replace(name, &show(datum)))
    }
}

impl Datum {
    pub fn of(term: Term) -> Datum {
        if let Term::Int(number) = term { Datum::Number(number) } else { Datum::Term(term) }
    }

    pub fn as_term(&self) -> Option<Term> {
        match self {
            Datum::Number(number) => Some(Term::Int(*number)),
            Datum::Term(term) => Some(term.clone()),
            Datum::Text(_) | Datum::Type(_) | Datum::Value(_) | Datum::List(_) => None,
        }
    }

    /// Anything but a list is a list of one.
    pub fn items(&self) -> &[Datum] {
        if let Datum::List(items) = self { items } else { std::slice::from_ref(self) }
    }

    pub fn describe(&self, module: &Module) -> String {
        match self {
            Datum::Number(DYNAMIC) => "?".into(),
            Datum::Number(number) => number.to_string(),
            Datum::Text(text) => (*text).into(),
            Datum::Type(ty) => module.type_text(*ty),
            Datum::Term(term) => term.describe(module),
            Datum::Value(value) => format!("a value of type {}", module.type_text(module.type_of(*value))),
            Datum::List(items) => {
                format!("[{}]", items.iter().map(|item| item.describe(module)).collect::<Vec<String>>().join(", "))
            }
        }
    }
}
