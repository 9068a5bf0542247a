//! A map from the ids of ops or values that is quick to make, for the analyses that are rebuilt after each rewrite.

use std::marker::PhantomData;

use cranelift_entity::EntityRef;

/// This many ids in a row get slots in a row.
const RUN: u32 = 16;

/// A probe leaves the run that is in its way. The step is odd, so it reaches every slot.
const STEP: usize = RUN as usize + 1;

/// To clear this many takes less time than the collisions in a fuller table do.
const CHEAP_SLOTS: usize = 128;

const VACANT: u32 = u32::MAX;

/// Open addressing without removal, so a lookup is one product and mostly one comparison.
pub(crate) struct IdMap<K, V> {
    /// Unless it `is_direct`, a power of two, and at most two thirds are taken.
    slots: Vec<(u32, V)>,
    len: usize,
    /// Each id has the slot of its own number.
    is_direct: bool,
    keys: PhantomData<K>,
}

impl<K: EntityRef, V: Copy + Default> IdMap<K, V> {
    fn with_slots(slots: usize, is_direct: bool) -> IdMap<K, V> {
        IdMap { slots: vec![(VACANT, V::default()); slots], len: 0, is_direct, keys: PhantomData }
    }

    pub fn with_capacity(capacity: usize) -> IdMap<K, V> {
        let slots: usize = (capacity * 3 / 2 + 1).max((capacity * 4).min(CHEAP_SLOTS));
        IdMap::with_slots(slots.next_power_of_two(), false)
    }

    /// For `capacity` of the module's `ids`. If that is much of them, they lie in order and never collide.
    pub fn among(capacity: usize, ids: usize) -> IdMap<K, V> {
        if capacity * 3 >= ids { IdMap::with_slots(ids, true) } else { IdMap::with_capacity(capacity) }
    }

    /// The slot that has the id, or else the one where it belongs. In a direct map, that may be past the end.
    #[inline]
    fn find(&self, id: u32) -> usize {
        if self.is_direct {
            return id as usize;
        }
        let scattered: u64 = u64::from(id / RUN).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32;
        let mut at: usize = scattered as usize + (id % RUN) as usize;
        loop {
            at &= self.slots.len() - 1;
            if self.slots[at].0 == id || self.slots[at].0 == VACANT {
                return at;
            }
            at += STEP;
        }
    }

    #[inline]
    pub fn get(&self, key: K) -> Option<V> {
        let &(id, value) = self.slots.get(self.find(key.index() as u32))?;
        (id != VACANT).then_some(value)
    }

    #[inline]
    pub fn insert(&mut self, key: K, value: V) {
        match self.is_direct {
            true if key.index() >= self.slots.len() => self.slots.resize(key.index() + 1, (VACANT, V::default())),
            false if 3 * (self.len + 1) > 2 * self.slots.len() => self.grow(),
            _ => {}
        }
        let (id, at) = (key.index() as u32, self.find(key.index() as u32));
        self.len += usize::from(std::mem::replace(&mut self.slots[at], (id, value)).0 == VACANT);
    }

    #[cold]
    fn grow(&mut self) {
        let old: IdMap<K, V> = std::mem::replace(self, IdMap::with_capacity(self.len + 1));
        for (id, value) in old.slots.into_iter().filter(|&(id, _)| id != VACANT) {
            self.insert(K::new(id as usize), value);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::{Map, Op};

    #[test]
    fn it_agrees_with_a_hash_map_for_runs_strides_and_repeats() {
        let mut random = fastrand::Rng::with_seed(1);
        for (stride, capacity) in [(1, 0), (1, 300), (3, 1), (16, 7), (17, 300), (1 << 20, 2)] {
            let (mut map, mut wanted) = (IdMap::among(capacity, 700 * stride as usize), Map::default());
            for value in 0..2000 {
                let [key, asked] = [(); 2].map(|()| Op::from_u32(random.u32(..700) * stride));
                assert_eq!(map.get(asked), wanted.get(&asked).copied());
                map.insert(key, value);
                wanted.insert(key, value);
            }
            assert_eq!(map.len, wanted.len());
        }
    }

    #[test]
    fn an_id_that_is_newer_than_a_direct_map_needs_no_search() {
        let mut map = IdMap::among(64, 64);
        (0..64).for_each(|id| map.insert(Op::from_u32(id), id));
        assert_eq!(map.get(Op::from_u32(130)), None);
        map.insert(Op::from_u32(130), 7);
        assert_eq!(map.find(130), 130);
        assert_eq!([2, 129, 130].map(|id| map.get(Op::from_u32(id))), [Some(2), None, Some(7)]);
    }
}
