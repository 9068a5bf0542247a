//! The meaning of each op, by its name. Nothing here asks `dialect/` what an op does.

mod affine;
mod arith;
mod bufferization;
mod control;
mod deferred;
mod linalg;
mod memref;
mod ml_program;
mod named;
mod nest;
mod packing;
mod parallel;
mod quant;
mod shaped;
mod table;
mod tensor;
mod vector;

pub(super) use memref::global_buffer;
pub(super) use table::compile_function;
