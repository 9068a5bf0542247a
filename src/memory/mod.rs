//! Coalescing and placement of buffers.
