//! The `gpu` dialect, as far as the host allocates, frees, copies and launches.
//!
//! With a token or a stream, these ops only start their work. Without, the host waits until it is done.

use std::sync::LazyLock;

use super::role::{Allocator, Role};
use super::row::{Row, kept};
use crate::ir::{Module, Op, OpDescription, RegionKind, TypeKind, Value};

const fn queued(names: &'static str) -> Row {
    Row { is_queued: true, ..kept(names) }
}

pub(super) const OPS: &[Row] = &[
    Row { allocator: Some(Allocator::Gpu), ..queued("alloc") },
    Row { frees: true, ..queued("dealloc") },
    Row { description: Some(|| &MEMCPY), ..queued("memcpy") },
    Row { description: Some(|| &MEMSET), ..queued("memset") },
    Row { description: Some(|| &LAUNCH), ..queued("launch") },
    queued("launch_func wait"),
    kept("block_dim block_id global_id grid_dim terminator thread_id"),
];

static MEMCPY: LazyLock<OpDescription> = LazyLock::new(|| OpDescription { reads: vec![1], ..MEMSET.clone() });
static MEMSET: LazyLock<OpDescription> = LazyLock::new(|| OpDescription { writes: vec![0], ..Default::default() });
static LAUNCH: LazyLock<OpDescription> =
    LazyLock::new(|| OpDescription { regions: RegionKind::Parallel, ..Default::default() });

impl Module {
    /// Whether the op is put on a queue, and the program goes on without it.
    pub(super) fn is_asynchronous(&self, op: Op) -> bool {
        let is_handle = |&value: &Value| matches!(self.type_kind(self.type_of(value)), TypeKind::Opaque(_));
        self.row(op).is_some_and(|row| row.is_queued) && self.operands(op).iter().chain(self.results(op)).any(is_handle)
    }

    /// The type of the token that the op may have as its last result.
    pub fn token_type(&self, op: Op) -> Option<&'static str> {
        self.row(op)?.is_queued.then_some("!gpu.async.token")
    }

    /// Whether `op` runs threads that may wait for each other, and so see each other's writes. `inside` are its ops.
    pub fn may_synchronize(&self, op: Op, inside: &[Op]) -> bool {
        let may_be_barrier = |&inner: &Op| self.row(inner).is_none() || self.role(inner) == Role::Call;
        self.row(op).is_some_and(|row| row.is_queued) && inside.iter().any(may_be_barrier)
    }
}
