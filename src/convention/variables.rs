//! The slots of a module that have a choice, numbered as the solver's variables are.

use std::ops::Range;
use std::sync::Arc;

use super::choice::{Offer, Slot};
use crate::ir::{Op, OrderedMap};

/// A slot of a function.
pub(crate) type Key = (Op, Slot);

#[derive(Clone, Debug, Default)]
pub(crate) struct Variable {
    /// The legal offers. The first is `Plain`.
    pub offers: Arc<[Offer]>,
    /// The offers that memory does not allow, each with the reason.
    pub refused: Box<[(Offer, &'static str)]>,
    /// The offers that a pin rules out.
    pub barred: Vec<usize>,
    pub chosen: usize,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Variables {
    entries: Vec<(Key, Variable)>,
    /// By function, the numbers of its variables.
    numbers: OrderedMap<Op, Range<u32>>,
}

impl Variables {
    pub fn with_capacity(capacity: usize) -> Variables {
        Variables { entries: Vec::with_capacity(capacity), numbers: OrderedMap::default() }
    }

    /// Adds all the slots of a function, which must be in order.
    pub fn add(&mut self, function: Op, slots: impl Iterator<Item = (Slot, Variable)>) {
        debug_assert!(!self.numbers.contains_key(&function));
        let first: usize = self.entries.len();
        self.entries.extend(slots.map(|(slot, variable)| ((function, slot), variable)));
        debug_assert!(self.entries[first..].is_sorted_by_key(|entry| entry.0));
        self.numbers.insert(function, first as u32..self.entries.len() as u32);
    }

    pub fn number(&self, (function, slot): Key) -> Option<usize> {
        let &Range { start, end } = self.numbers.get(&function)?;
        let own: &[(Key, Variable)] = &self.entries[start as usize..end as usize];
        Some(start as usize + own.binary_search_by_key(&slot, |((_, slot), _)| *slot).ok()?)
    }

    pub fn get(&self, key: Key) -> Option<&Variable> {
        Some(&self.entries[self.number(key)?].1)
    }

    pub fn get_mut(&mut self, key: Key) -> Option<&mut Variable> {
        self.number(key).map(|number| &mut self.entries[number].1)
    }

    /// By number.
    pub fn entries(&self) -> &[(Key, Variable)] {
        &self.entries
    }

    pub fn values(&self) -> impl Iterator<Item = &Variable> {
        self.entries.iter().map(|(_, variable)| variable)
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut Variable> {
        self.entries.iter_mut().map(|(_, variable)| variable)
    }
}
