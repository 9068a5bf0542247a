//! Coalescing and placement of buffers.

pub(crate) mod cleanup;
pub(crate) mod narrow;
pub(crate) mod retype;
