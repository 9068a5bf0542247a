//! Changes that several stages make, and that must keep distant ops in step.

mod joins;
mod signature;

pub(crate) use joins::add_parallel_join;
pub(crate) use signature::{add_param, add_result, detach_result, split_off_worker};
