//! What bufsat knows about each op. Stages ask here, and never match on an op's name.

pub(crate) mod build;
pub(crate) mod effects;
pub(crate) mod flow;
pub(crate) mod function;
mod role;
mod table;
pub(crate) mod views;

pub(crate) use role::{Loop, Role, Structured, View};
