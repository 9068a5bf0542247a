//! The names that one side of one convention has bound, while its code runs.

use std::rc::Rc;

use crate::convention::instance::{Datum, Instance};
use crate::convention::rules::convention::Place;
use crate::edit::Scope;
use crate::ir::{Builder, List, Map, Module, Type, Value};

/// By name with its sign.
pub(super) type Names = Map<String, Datum>;

/// By its text with the holes filled, each piece of MLIR that has been parsed.
#[derive(Default)]
pub(crate) struct Snippets(pub(super) Map<String, Rc<Module>>);

/// Why a convention's code makes no valid IR.
#[derive(Clone, Debug)]
pub(crate) struct Fault {
    /// In the convention's file.
    pub line: usize,
    pub message: String,
}

pub(super) type Result<T> = std::result::Result<T, Fault>;

pub(super) struct Frame<'f, 'm> {
    pub builder: Builder<'m>,
    pub instance: &'f Instance,
    pub place: Place,
    /// What both sides know: the variables, and the types of the slots and of what crosses.
    pub shared: &'f Names,
    pub names: &'f mut Names,
    /// The types of the function's parameters and results, by `Side`.
    pub signature: [&'f [Type]; 2],
    pub scope: &'f mut Scope<'f>,
    pub snippets: &'f mut Snippets,
    /// That of the code that is running.
    pub line: usize,
}

impl Frame<'_, '_> {
    pub fn fault<T>(&self, message: impl Into<String>) -> Result<T> {
        Err(Fault { line: self.line, message: message.into() })
    }

    pub fn expected<T>(&self, wanted: &str, found: &Datum) -> Result<T> {
        self.fault(format!("expected {wanted}, found {}", found.describe(self.builder.module)))
    }

    pub fn lookup(&self, name: &str) -> Option<Datum> {
        let type_of = |item: &Datum| {
            if let Datum::Value(value) = item { Some(Datum::Type(self.builder.module.type_of(*value))) } else { None }
        };
        self.names.get(name).or_else(|| self.shared.get(name)).cloned().or_else(|| {
            match self.names.get(&format!("%{}", name.strip_prefix('!')?))? {
                Datum::List(items) => items.iter().map(type_of).collect::<Option<_>>().map(Datum::List),
                value => type_of(value),
            }
        })
    }

    /// A number becomes a constant of type `ty`.
    pub fn value(&mut self, datum: &Datum, ty: Type) -> Result<Value> {
        match datum {
            Datum::Value(value) => Ok(*value),
            Datum::Number(number) if self.builder.module.is_integer(ty) && *number != crate::ir::DYNAMIC => {
                Ok(self.builder.constant(*number, ty))
            }
            Datum::Term(term) => Ok(term.build(&mut self.builder, ty, self.scope)),
            Datum::Number(_) | Datum::Text(_) | Datum::Type(_) | Datum::List(_) => self.expected("a value", datum),
        }
    }

    /// What the code has bound `%name` to, at the types that `!name` has. None if it has not bound it.
    pub fn bound(&mut self, name: &str) -> Result<Option<List<Value>>> {
        let (Some(datum), Some(types)) =
            (self.names.get(&format!("%{name}")).cloned(), self.shared.get(&format!("!{name}")))
        else {
            return Ok(None);
        };
        let mismatch = |this: &Self, found: &Datum| {
            let [found, types] = [found, types].map(|it| it.describe(this.builder.module));
            this.fault(format!("`{}` makes `%{name}` {found}, and it must have the type {types}", this.place.name()))
        };
        if datum.items().len() != types.items().len() {
            return mismatch(self, &datum);
        }
        let mut values: List<Value> = List::new();
        for (item, ty) in datum.items().iter().zip(types.items()) {
            let &Datum::Type(ty) = ty else { return self.expected("a type", ty) };
            let value: Value = self.value(item, ty)?;
            let found: Type = self.builder.module.type_of(value);
            if found != ty && !self.builder.module.always_casts(found, ty) {
                return mismatch(self, &Datum::Value(value));
            }
            values.push(self.builder.cast(value, ty));
        }
        Ok(Some(values))
    }
}
