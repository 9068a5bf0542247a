//! Changes that several stages make, and that must keep distant ops in step.

mod formula;
mod joins;
mod signature;
mod term;
mod workers;

pub(crate) use formula::{Computer, measure};
pub(crate) use joins::add_parallel_join;
pub(crate) use signature::SignatureEdit;
pub(crate) use term::{Scope, Term};
pub(crate) use workers::{
    add_forwarder, clone_function, detach_aligned_result, detach_result, free_name, split_off_worker,
};
