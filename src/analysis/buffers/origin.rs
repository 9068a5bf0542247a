//! Where the memory of a memref may come from.

use crate::dialect::Allocator;
use crate::ir::{Few, Op};

/// A memref that may be more globals than this counts as untraced.
const GLOBAL_LIMIT: usize = 8;

/// What a memref may be. More than one field may be set.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Origin {
    /// It may lie in a buffer that the call allocated, and that someone must free.
    pub fresh: bool,
    /// What may have allocated that buffer.
    pub allocators: Few<Allocator>,
    /// The least alignment that such a buffer has.
    pub alignment: Option<u64>,
    /// The greatest, which a copy that stands for it needs.
    pub strictest_alignment: u64,
    /// Unknown code may still use that buffer.
    pub exposed: bool,
    /// It may lie in a buffer that is not bufsat's to free: a global, a stack buffer, or one that escaped.
    pub foreign: bool,
    /// That foreign buffer may be something other than a constant or a stack buffer.
    pub mutable: bool,
    /// Several of its elements may be one, as with a stride of zero.
    pub repeats: bool,
    /// The globals that it may lie in, in ascending order.
    pub globals: Few<Op>,
    /// That foreign buffer may be none of these.
    pub untraced: bool,
    /// The parameters whose buffers it may lie in, in ascending order.
    pub params: Few<usize>,
    /// The other results with which it may share a fresh buffer.
    pub siblings: Few<usize>,
    /// The parameter that it always is, but for casts.
    pub same_as: Option<usize>,
}

impl Origin {
    pub fn allocated(allocator: Allocator, alignment: u64) -> Origin {
        Origin {
            fresh: true,
            allocators: Few::from_elem(allocator, 1),
            alignment: Some(alignment),
            strictest_alignment: alignment,
            ..Origin::default()
        }
    }

    pub fn global(global: Op, mutable: bool) -> Origin {
        Origin { foreign: true, mutable, globals: Few::from_elem(global, 1), ..Origin::default() }
    }

    pub fn stack() -> Origin {
        Origin { foreign: true, untraced: true, ..Origin::default() }
    }

    /// Memory that the program manages by ways that the IR does not show.
    pub fn unknown() -> Origin {
        Origin { mutable: true, ..Origin::stack() }
    }

    /// Whether it is always a new buffer that nothing else refers to.
    pub fn is_unique(&self) -> bool {
        self.is_new() && self.siblings.is_empty()
    }

    /// Whether it always lies in a new buffer.
    pub fn is_new(&self) -> bool {
        self.fresh && !self.foreign && self.params.is_empty()
    }

    fn is_nothing(&self) -> bool {
        !self.fresh && !self.foreign && self.params.is_empty()
    }

    /// Widens it to what `other` may be too. Returns whether that changed it.
    pub fn include(&mut self, other: &Origin) -> bool {
        let before: Origin = self.clone();
        if self.is_nothing() {
            self.same_as = other.same_as;
        } else if !other.is_nothing() && self.same_as != other.same_as {
            self.same_as = None;
        }
        self.fresh |= other.fresh;
        self.exposed |= other.exposed;
        self.repeats |= other.repeats;
        self.foreign |= other.foreign;
        self.mutable |= other.mutable;
        self.alignment = self.alignment.into_iter().chain(other.alignment).min();
        self.strictest_alignment = self.strictest_alignment.max(other.strictest_alignment);
        unite(&mut self.allocators, &other.allocators);
        unite(&mut self.globals, &other.globals);
        unite(&mut self.params, &other.params);
        unite(&mut self.siblings, &other.siblings);
        self.untraced |= other.untraced || self.globals.len() > GLOBAL_LIMIT;
        if self.untraced {
            self.globals.clear();
        }
        *self != before
    }
}

fn unite<T: Copy + Ord>(sorted: &mut Few<T>, more: &[T]) {
    if sorted.len() < more.len() {
        let fewer: Few<T> = std::mem::replace(sorted, Few::from_slice(more));
        return unite(sorted, &fewer);
    }
    for item in more {
        if let Err(at) = sorted.binary_search(item) {
            sorted.insert(at, *item);
        }
    }
}
