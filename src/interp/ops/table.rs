//! Which file has the meaning of an op.

use super::{
    affine, arith, bufferization, control, deferred, linalg, memref, ml_program, packing, parallel, quant, tensor,
    vector,
};
use crate::interp::compile::{Compiler, Meanings, unknown};
use crate::interp::fault::Result;
use crate::interp::machine::{Action, Function};
use crate::interp::symbols::Symbols;
use crate::ir::{Module, Op};

pub(in crate::interp) fn compile_function(module: &Module, symbols: &Symbols, function: Op) -> Function {
    Compiler::function(module, symbols, Meanings { action: compile, exit: control::exit }, function)
}

fn compile(compiler: &mut Compiler, op: Op) -> Result<Action> {
    let (dialect, name) = compiler.module.op_name(op).split_once('.').unwrap_or_default();
    let compile = match (dialect, name) {
        ("scf" | "affine", "forall" | "forall.in_parallel" | "parallel") | ("gpu", "launch") => parallel::compile,
        ("linalg", "pack" | "unpack") => packing::compile,
        ("ml_program", "global_load" | "global_load_const" | "global_store") => ml_program::compile,
        ("quant", "dcast" | "qcast" | "scast") => quant::compile,
        ("async" | "omp" | "gpu", _) | ("memref", "dma_start" | "dma_wait") => deferred::compile,
        ("llvm", "inttoptr") => arith::compile,
        ("arith" | "math" | "index" | "ub", _) => arith::compile,
        ("func" | "scf" | "cf", _) => control::compile,
        ("affine", _) => affine::compile,
        ("bufferization", _) => bufferization::compile,
        ("linalg", _) => linalg::compile,
        ("memref", _) | ("bufsat", "keep_alive") => memref::compile,
        ("tensor", _) => tensor::compile,
        ("vector", _) => vector::compile,
        _ => return Err(unknown(compiler, op)),
    };
    compile(compiler, op, name)
}
