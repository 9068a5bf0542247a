//! The tables of one function's analysis. They are most of its memory, so their ids take 32 bits.

use std::ops::{Deref, DerefMut, Index, IndexMut, Range};

/// A vector that is indexed by `u32`.
pub(super) struct Numbered<T>(Vec<T>);

impl<T> Numbered<T> {
    pub fn with_capacity(capacity: usize) -> Numbered<T> {
        Numbered(Vec::with_capacity(capacity))
    }

    /// `item` for each id of `other`.
    pub fn beside<U>(other: &Numbered<U>, item: T) -> Numbered<T>
    where
        T: Clone,
    {
        Numbered(vec![item; other.len()])
    }

    pub fn next_id(&self) -> u32 {
        self.0.len() as u32
    }

    pub fn ids(&self) -> Range<u32> {
        0..self.next_id()
    }

    pub fn get(&self, id: u32) -> Option<&T> {
        self.0.get(id as usize)
    }

    pub fn numbered(&self) -> impl DoubleEndedIterator<Item = (u32, &T)> {
        self.ids().zip(&self.0)
    }
}

impl<T> Default for Numbered<T> {
    fn default() -> Numbered<T> {
        Numbered(Vec::new())
    }
}

impl<T> FromIterator<T> for Numbered<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Numbered<T> {
        Numbered(items.into_iter().collect())
    }
}

impl<T> Deref for Numbered<T> {
    type Target = Vec<T>;

    fn deref(&self) -> &Vec<T> {
        &self.0
    }
}

impl<T> DerefMut for Numbered<T> {
    fn deref_mut(&mut self) -> &mut Vec<T> {
        &mut self.0
    }
}

impl<T> Index<u32> for Numbered<T> {
    type Output = T;

    fn index(&self, id: u32) -> &T {
        &self.0[id as usize]
    }
}

impl<T> IndexMut<u32> for Numbered<T> {
    fn index_mut(&mut self, id: u32) -> &mut T {
        &mut self.0[id as usize]
    }
}

impl<T> Index<Range<u32>> for Numbered<T> {
    type Output = [T];

    fn index(&self, ids: Range<u32>) -> &[T] {
        &self.0[ids.start as usize..ids.end as usize]
    }
}
