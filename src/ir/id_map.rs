//! A map from the ids of ops or values that is quick to make, for the analyses that are rebuilt after each rewrite.

use std::marker::PhantomData;

use cranelift_entity::EntityRef;

/// This many ids in a row get slots in a row.
const RUN: u32 = 16;

/// A probe leaves the run that is in its way. The step is odd, so it reaches every slot.
const STEP: usize = RUN as usize + 1;

const SCATTERING: u64 = 0x9E37_79B9_7F4A_7C15;

/// The factor by which each id gets the slot of its own number.
const IN_ORDER: u64 = (RUN as u64) << 32;

/// To clear this many takes less time than the collisions in a fuller table do.
const CHEAP_SLOTS: usize = 128;

const VACANT: u32 = u32::MAX;

/// Open addressing without removal, so a lookup is one product and mostly one comparison.
pub(crate) struct IdMap<K, V> {
    /// A power of two, and at most two thirds are taken.
    slots: Vec<(u32, V)>,
    len: usize,
    /// What spreads the runs over the slots.
    factor: u64,
    keys: PhantomData<K>,
}

impl<K: EntityRef, V: Copy + Default> IdMap<K, V> {
    pub fn with_capacity(capacity: usize) -> IdMap<K, V> {
        let slots: usize = (capacity * 3 / 2 + 1).max((capacity * 4).min(CHEAP_SLOTS));
        IdMap {
            slots: vec![(VACANT, V::default()); slots.next_power_of_two()],
            len: 0,
            factor: SCATTERING,
            keys: PhantomData,
        }
    }

    /// For ids below `bound`. If it is to hold much of them, they lie in order, and never collide.
    pub fn among(capacity: usize, bound: usize) -> IdMap<K, V> {
        match capacity * 3 >= bound {
            true => IdMap { factor: IN_ORDER, ..IdMap::with_capacity(capacity.max(bound * 2 / 3)) },
            false => IdMap::with_capacity(capacity),
        }
    }

    /// The slot that has the id, or else the one where it belongs.
    #[inline]
    fn find(&self, id: u32) -> usize {
        let scattered: u64 = u64::from(id / RUN).wrapping_mul(self.factor) >> 32;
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
        let (id, value) = self.slots[self.find(key.index() as u32)];
        (id != VACANT).then_some(value)
    }

    #[inline]
    pub fn insert(&mut self, key: K, value: V) {
        if 3 * (self.len + 1) > 2 * self.slots.len() {
            self.grow();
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
}
