//! The `gpu` dialect, as far as it allocates and frees.

use super::row::kept;
use super::{Allocator, Row};

pub(super) const OPS: &[Row] =
    &[Row { allocator: Some(Allocator::Gpu), ..kept("alloc") }, Row { frees: true, ..kept("dealloc") }];
