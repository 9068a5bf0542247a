//! Coalescing and placement of buffers.

pub(crate) mod cleanup;
pub(crate) mod coalesce;
mod dead;
mod elide;
pub(crate) mod forward;
pub(crate) mod free;
pub(crate) mod hoist;
mod inits;
pub(crate) mod motion;
pub(crate) mod narrow;
mod pack;
pub(crate) mod policy;
mod refill;
pub(crate) mod retype;
pub(crate) mod reuse;
pub(crate) mod rotate;
mod static_sizes;
