//! The meaning of each op, by its name. Nothing here asks `dialect/` what an op does.

mod affine;
mod arith;
mod bufferization;
mod control;
mod linalg;
mod memref;
mod named;
mod parallel;
mod shaped;
mod tensor;
mod vector;

pub(super) use control::exit;
pub(super) use memref::global_buffer;

use super::compile::Compiler;
use super::fault::{Fault, FaultKind, Result};
use super::machine::Action;
use crate::ir::Op;

pub(super) fn compile(compiler: &mut Compiler, op: Op) -> Result<Action> {
    let (dialect, name) = compiler.module.op_name(op).split_once('.').unwrap_or_default();
    let compile = match (dialect, name) {
        ("scf" | "affine", "forall" | "forall.in_parallel" | "parallel") => parallel::compile,
        ("arith" | "math" | "index" | "ub", _) => arith::compile,
        ("func" | "scf" | "cf", _) => control::compile,
        ("affine", _) => affine::compile,
        ("bufferization", _) => bufferization::compile,
        ("linalg", _) => linalg::compile,
        ("memref", _) => memref::compile,
        ("tensor", _) => tensor::compile,
        ("vector", _) => vector::compile,
        _ => return Err(unknown(compiler, op)),
    };
    compile(compiler, op, name)
}

fn unknown(compiler: &Compiler, op: Op) -> Box<Fault> {
    FaultKind::Unsupported.because(format!("the op `{}`", compiler.module.op_name(op)))
}
