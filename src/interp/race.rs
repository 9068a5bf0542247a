//! Finds memory that one iteration of a parallel loop writes and another touches.

use super::storage::{Kind, Storage};
use crate::ir::Map;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Access {
    Read,
    Write,
    /// A write of the value that is there already. Iterations that only write, and all the same, do not race.
    Rewrite,
}

#[derive(Clone, Copy)]
struct Touch {
    /// None once several iterations have touched it.
    iteration: Option<u64>,
    is_read: bool,
    is_written: bool,
}

/// One running parallel loop.
pub(super) struct Parallel {
    pub iteration: u64,
    /// Storage with this id or a later one is private to an iteration.
    first_private: u64,
    touches: Map<(u64, usize), Touch>,
}

impl Parallel {
    pub fn new(first_private: u64) -> Parallel {
        Parallel { iteration: 0, first_private, touches: Map::default() }
    }

    /// Records an access, and says whether it races with an earlier one.
    pub fn races(&mut self, storage: &Storage, address: usize, width: usize, access: Access) -> bool {
        let now = Some(self.iteration);
        (storage.id < self.first_private || storage.kind == Kind::Global)
            && (address..address + width).step_by(storage.grain).any(|address| {
                let first = Touch { iteration: now, is_read: false, is_written: false };
                let touch = self.touches.entry((storage.id, address)).or_insert(first);
                let is_harmless = access == Access::Rewrite && !touch.is_read;
                touch.is_read |= access == Access::Read;
                touch.is_written |= access != Access::Read;
                touch.iteration = touch.iteration.filter(|_| touch.iteration == now);
                touch.is_written && touch.iteration.is_none() && !is_harmless
            })
    }
}
