//! The slots of a module that have a choice, numbered as the solver's variables are.

use super::adapter::Sketch;
use super::instance::{Instance, Offer};
use super::slot::Key;
use crate::ir::OrderedMap;

pub(crate) const PLAIN: &str = "plain";

/// An offer whose adapter is well typed.
#[derive(Clone, Debug)]
pub(crate) struct Choice {
    pub instance: Instance,
    pub sketch: Sketch,
}

/// Option 0 is plain: the slot stays as it is. Option n is the nth choice.
#[derive(Clone, Debug, Default)]
pub(crate) struct Variable {
    pub choices: Vec<Choice>,
    /// The offers that memory or their types do not allow, each with the reason.
    pub refused: Vec<(Offer, String)>,
    /// The options that a pin rules out.
    pub barred: Vec<usize>,
    pub chosen: usize,
}

pub(crate) type Variables = OrderedMap<Key, Variable>;

impl Variable {
    pub fn option_count(&self) -> usize {
        1 + self.choices.len()
    }

    /// None for plain.
    pub fn option(&self, option: usize) -> Option<&Choice> {
        self.choices.get(option.checked_sub(1)?)
    }

    /// A name for each option. Those that would share one are numbered.
    pub fn names(&self) -> Vec<String> {
        let names: Vec<String> =
            std::iter::once(PLAIN.into()).chain(self.choices.iter().map(|choice| choice.instance.name())).collect();
        let count = |name: &String, among: &[String]| among.iter().filter(|other| *other == name).count();
        let numbered = |(at, name): (usize, &String)| match count(name, &names) {
            1 => name.clone(),
            _ => format!("{name}.{}", count(name, &names[..=at])),
        };
        names.iter().enumerate().map(numbered).collect()
    }
}
