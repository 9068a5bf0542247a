//! Changes that several stages make, and that must keep distant ops in step.

mod joins;
mod signature;
mod term;
mod workers;

pub(crate) use joins::add_parallel_join;
pub(crate) use signature::SignatureEdit;
pub(crate) use term::{Scope, Term};
pub(crate) use workers::{add_forwarder, clone_function, detach_result, split_off_worker};
