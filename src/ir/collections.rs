//! The collections that all stages use.

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasherDefault, Hasher};

use rustc_hash::FxHasher;

pub(crate) type Map<K, V> = HashMap<K, V, Hashing>;
pub(crate) type Set<K> = HashSet<K, Hashing>;
/// For maps whose order of iteration can reach the output.
pub(crate) type OrderedMap<K, V> = indexmap::IndexMap<K, V, Hashing>;
pub(crate) type OrderedSet<K> = indexmap::IndexSet<K, Hashing>;
/// A list that is nearly always short.
pub(crate) type List<T> = smallvec::SmallVec<[T; 4]>;
/// A smaller `List`, for tables that have one per op or value.
pub(crate) type Few<T> = smallvec::SmallVec<[T; 2]>;
/// One truth per parameter or result.
pub(crate) type Mask = smallvec::SmallVec<[bool; 16]>;

pub(super) type Hashing = BuildHasherDefault<NeighbourHasher>;

/// This many ids in a row get buckets in a row. Longer runs would make the table probe for longer.
const RUN: u32 = 32;

/// A step moves to the next bucket, and changes the top bits, by which the table tells entries apart.
const STEP: u64 = 1 | 1 << 57;

/// Puts keys side by side that differ only in the low bits of their first id, or in the last letter
/// of their text. Stages visit ops in about the order of their ids, so a table that has outgrown
/// the cache misses it once per run of keys, and not once per key.
#[derive(Default)]
pub(crate) struct NeighbourHasher {
    run: FxHasher,
    place: Option<u32>,
}

impl Hasher for NeighbourHasher {
    #[inline]
    fn write_u32(&mut self, id: u32) {
        self.run.write_u32(if self.place.is_none() { id / RUN } else { id });
        self.place.get_or_insert(id % RUN);
    }

    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        match bytes.split_last() {
            Some((&last, stem)) => {
                self.run.write(stem);
                self.write_u32(last.into());
            }
            None => self.run.write(bytes),
        }
    }

    #[inline]
    fn write_u8(&mut self, number: u8) {
        self.run.write_u8(number);
    }

    #[inline]
    fn write_u64(&mut self, number: u64) {
        self.run.write_u64(number);
    }

    #[inline]
    fn write_usize(&mut self, number: usize) {
        self.run.write_usize(number);
    }

    #[inline]
    fn finish(&self) -> u64 {
        self.run.finish().wrapping_add(STEP * u64::from(self.place.unwrap_or(0)))
    }
}

#[cfg(test)]
mod tests {
    use std::hash::BuildHasher;

    use super::*;

    fn bucket(key: impl std::hash::Hash) -> u64 {
        Hashing::default().hash_one(key) % (1 << 20)
    }

    #[test]
    fn neighbours_get_neighbouring_buckets() {
        assert_eq!(bucket(6401_u32), bucket(6400_u32) + 1);
        assert_eq!(bucket((6401_u32, 7_u32)), bucket((6400_u32, 7_u32)) + 1);
        assert_eq!(bucket("v1235"), bucket("v1234") + 1);
    }

    #[test]
    fn pairs_and_strides_spread_over_the_table() {
        let pairs: Set<u64> = (0..100_u32).flat_map(|a| (0..100_u32).map(move |b| bucket((a, b)))).collect();
        let strides: Set<u64> = (0..10_000_u32).map(|step| bucket(step * 1024)).collect();
        assert!(pairs.len() > 9_000 && strides.len() > 9_000, "{} {}", pairs.len(), strides.len());
    }
}
