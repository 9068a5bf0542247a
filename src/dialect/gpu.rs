//! The `gpu` dialect, as far as it allocates and frees.

use super::role::Allocator;
use super::row::{Row, kept};

pub(super) const OPS: &[Row] =
    &[Row { allocator: Some(Allocator::Gpu), ..kept("alloc") }, Row { frees: true, ..kept("dealloc") }];
