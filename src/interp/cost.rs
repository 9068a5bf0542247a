//! What a run may use, and what it did use.

use serde::Serialize;

/// What an allocation adds to `Counts::overhead`, in bytes.
pub(crate) const BYTES_PER_ALLOCATION: u64 = 256;

/// What a run may use before it is ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Budget {
    /// Ops run and elements visited.
    pub steps: u64,
    /// Bytes that tensors and buffers hold at one time.
    pub bytes: u64,
}

impl Default for Budget {
    fn default() -> Budget {
        Budget { steps: 500_000_000, bytes: 1 << 30 }
    }
}

/// What a run did with heap buffers. Tensors, stack buffers and globals are not allocations.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Counts {
    /// Allocations.
    pub allocs: u64,
    /// Bytes allocated.
    pub allocated: u64,
    /// The most bytes that were allocated at one time.
    pub peak: u64,
    /// Runs of `memref.copy`, and of `linalg.copy` on buffers.
    pub copies: u64,
    /// Bytes copied.
    pub copied: u64,
    /// Bytes written to buffers by copies, scalar stores and `linalg` ops.
    pub written: u64,
    /// Allocations that were neither freed nor returned.
    pub leaked: u64,
}

impl Counts {
    /// Bytes allocated and copied, and 256 more for each allocation.
    pub fn overhead(&self) -> u64 {
        self.allocated + self.copied + BYTES_PER_ALLOCATION * self.allocs
    }
}
