//! Random programs from a seed, and shrinking of those that show a fault.

mod buffers;
mod control;
mod deferred;
mod edges;
mod external;
mod functions;
mod kernels;
mod programs;
mod properties;
mod rare;
mod shrink;
mod tensors;
mod types;
mod writer;

pub(crate) use programs::{BUDGET, variable};
