//! A map from the ops or values of a whole module, for what stages note about each function.

use std::ops::{Index, IndexMut};

use cranelift_entity::{EntityRef, SecondaryMap};

/// Its entries lie in the order in which they came, so a stage that follows that order reads memory
/// in a row. It takes room for every id below its keys, so a table for each function would take quadratic time.
#[derive(Clone, Debug)]
pub(crate) struct Table<K: EntityRef, V> {
    /// Per key, where its entry is, or `ABSENT`.
    places: SecondaryMap<K, u32>,
    entries: Vec<V>,
}

const ABSENT: u32 = u32::MAX;

impl<K: EntityRef, V> Default for Table<K, V> {
    fn default() -> Table<K, V> {
        Table::with_capacity(0)
    }
}

impl<K: EntityRef, V> Table<K, V> {
    pub fn with_capacity(capacity: usize) -> Table<K, V> {
        Table { places: SecondaryMap::with_default(ABSENT), entries: Vec::with_capacity(capacity) }
    }

    #[inline]
    pub fn get(&self, key: &K) -> Option<&V> {
        self.entries.get(self.places[*key] as usize)
    }

    #[inline]
    pub fn get_mut(&mut self, key: &K) -> Option<&mut V> {
        self.entries.get_mut(*self.places.get(*key)? as usize)
    }

    pub fn contains_key(&self, key: &K) -> bool {
        self.place(key).is_some()
    }

    /// How many keys came before this one.
    pub fn place(&self, key: &K) -> Option<u32> {
        Some(self.places[*key]).filter(|&place| place != ABSENT)
    }

    pub fn insert(&mut self, key: K, value: V) {
        match self.get_mut(&key) {
            Some(entry) => *entry = value,
            None => {
                self.places[key] = self.entries.len() as u32;
                self.entries.push(value);
            }
        }
    }

    pub fn values(&self) -> impl Iterator<Item = &V> {
        self.entries.iter()
    }
}

impl<K: EntityRef, V> Index<&K> for Table<K, V> {
    type Output = V;

    fn index(&self, key: &K) -> &V {
        self.get(key).expect("the table has the key")
    }
}

impl<K: EntityRef, V> IndexMut<&K> for Table<K, V> {
    fn index_mut(&mut self, key: &K) -> &mut V {
        self.get_mut(key).expect("the table has the key")
    }
}

impl<K: EntityRef, V> Extend<(K, V)> for Table<K, V> {
    fn extend<I: IntoIterator<Item = (K, V)>>(&mut self, entries: I) {
        entries.into_iter().for_each(|(key, value)| self.insert(key, value));
    }
}

impl<K: EntityRef, V> FromIterator<(K, V)> for Table<K, V> {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(entries: I) -> Table<K, V> {
        let entries = entries.into_iter();
        let mut table: Table<K, V> = Table::with_capacity(entries.size_hint().1.unwrap_or(0));
        table.extend(entries);
        table
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::Op;

    #[test]
    fn a_key_keeps_its_first_place_and_its_last_value() {
        let mut table: Table<Op, char> =
            [(7, 'a'), (0, 'b'), (7, 'c')].into_iter().map(|(id, value)| (Op::from_u32(id), value)).collect();
        assert_eq!(table.values().collect::<String>(), "cb");
        assert_eq!([7, 0, 3].map(|id| table.place(&Op::from_u32(id))), [Some(0), Some(1), None]);
        for (id, wanted) in [(0, Some('b')), (3, None), (7, Some('c')), (8, None)] {
            let key = Op::from_u32(id);
            assert_eq!((table.get(&key).copied(), table.contains_key(&key)), (wanted, wanted.is_some()));
            assert_eq!(table.get_mut(&key).copied(), wanted);
        }
    }
}
