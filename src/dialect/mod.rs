//! What bufsat knows about each op. Stages ask here, and never match on an op's name.

mod affine;
mod arith;
mod bufferization;
pub(crate) mod build;
mod cf;
pub(crate) mod effects;
pub(crate) mod flow;
mod func;
pub(crate) mod function;
mod integers;
mod linalg;
pub(crate) mod lowering;
mod role;
mod scf;
mod shape;
mod builtin;
mod complex;
mod index;
mod math;
mod memref;
mod row;
pub(crate) mod table;
mod ub;
mod tensor;
pub(crate) mod tensors;
mod vector;
pub(crate) mod views;

pub(crate) use role::{Loop, Role, Structured, View};
pub(crate) use row::Row;
