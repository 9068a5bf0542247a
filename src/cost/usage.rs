//! What a program spends on memory.

use serde::Serialize;

const BYTES_PER_ALLOCATION: u64 = 256;

/// What one run of a module spends on memory, predicted or measured.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Usage {
    /// Heap allocations.
    pub allocations: u64,
    /// Their sizes, summed.
    pub allocated: u64,
    /// The sizes of all copies, summed.
    pub copied: u64,
    /// The most bytes that are allocated at one time.
    pub peak: u64,
}

impl Usage {
    /// Bytes allocated, plus bytes copied, plus 256 per allocation: one figure that no cost model changes.
    pub fn overhead(self) -> u64 {
        let bytes = self.allocated.saturating_add(self.copied);
        bytes.saturating_add(self.allocations.saturating_mul(BYTES_PER_ALLOCATION))
    }

    pub(crate) fn plus(self, more: Usage) -> Usage {
        Usage {
            allocations: self.allocations.saturating_add(more.allocations),
            allocated: self.allocated.saturating_add(more.allocated),
            copied: self.copied.saturating_add(more.copied),
            peak: self.peak.saturating_add(more.peak),
        }
    }

    /// Whether it has no more allocations, copied bytes and peak than `other`.
    pub(crate) fn is_within(self, other: Usage) -> bool {
        self.allocations <= other.allocations && self.copied <= other.copied && self.peak <= other.peak
    }
}
