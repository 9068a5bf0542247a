//! Coalescing and placement of buffers.

pub(crate) mod cleanup;
pub(crate) mod coalesce;
mod dead;
mod elide;
pub(crate) mod forward;
pub(crate) mod free;
mod fuse;
pub(crate) mod hoist;
mod inits;
pub(crate) mod motion;
mod pack;
pub(crate) mod policy;
mod refill;
pub(crate) mod retype;
pub(crate) mod reuse;
pub(crate) mod rotate;
pub(crate) mod scratch;
mod shrink;
mod split;
pub(crate) mod stage;
mod static_sizes;
