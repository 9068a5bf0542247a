//! What bufsat knows about each op. Stages ask here, and never match on an op's name.

mod affine;
mod arith;
mod bufferization;
pub(crate) mod build;
mod builtin;
mod cf;
mod complex;
mod constants;
pub(crate) mod effects;
mod elements;
pub(crate) mod flow;
pub(crate) mod form;
mod func;
pub(crate) mod function;
mod gpu;
mod index;
mod integers;
mod lifetimes;
pub(crate) mod linalg;
pub(crate) mod lowering;
mod math;
mod memref;
pub(crate) mod notes;
mod role;
mod row;
mod scf;
mod shape;
pub(crate) mod table;
mod tensor;
pub(crate) mod tensors;
mod ub;
mod vector;
pub(crate) mod views;

pub(crate) use lifetimes::Logic;
pub(crate) use role::{Allocator, Loop, Role, Structured, View};
pub(crate) use row::Row;
