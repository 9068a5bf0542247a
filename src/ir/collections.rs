//! The collections that all stages use.

use rustc_hash::FxBuildHasher;

pub(crate) type Map<K, V> = rustc_hash::FxHashMap<K, V>;
pub(crate) type Set<K> = rustc_hash::FxHashSet<K>;
/// For maps whose order of iteration can reach the output.
pub(crate) type OrderedMap<K, V> = indexmap::IndexMap<K, V, FxBuildHasher>;
pub(crate) type OrderedSet<K> = indexmap::IndexSet<K, FxBuildHasher>;
/// A list that is nearly always short.
pub(crate) type List<T> = smallvec::SmallVec<[T; 4]>;
/// A smaller `List`, for tables that have one per op or value.
pub(crate) type Few<T> = smallvec::SmallVec<[T; 2]>;
/// One truth per parameter or result.
pub(crate) type Mask = smallvec::SmallVec<[bool; 16]>;
