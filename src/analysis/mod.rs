//! Facts about a module that more than one stage needs. Nothing here changes the IR.

pub(crate) mod bounds;
pub(crate) mod buffers;
pub(crate) mod call_graph;
mod counters;
pub(crate) mod frequency;
pub(crate) mod grants;
pub(crate) mod joins;
pub(crate) mod layouts;
pub(crate) mod provenance;
pub(crate) mod refinement;
pub(crate) mod reliance;
pub(crate) mod sizes;
pub(crate) mod slices;
pub(crate) mod summary;
pub(crate) mod timeline;
