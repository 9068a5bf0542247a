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
pub(crate) mod pack;
pub(crate) mod policy;
pub(crate) mod pressure;
mod refill;
pub(crate) mod retype;
pub(crate) mod reuse;
pub(crate) mod rotate;
mod schedule;
pub(crate) mod scratch;
mod shrink;
mod split;
pub(crate) mod stage;
mod static_sizes;
